#pragma once

#include "farm/world.hpp"

namespace ensgen::testing {

farm::World& world();

}  // namespace ensgen::testing
