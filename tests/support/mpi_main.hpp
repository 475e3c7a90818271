#pragma once

#include "farm/world.hpp"

namespace ensgen::testing {

const farm::World& world();

}  // namespace ensgen::testing
