#pragma once

#include "experiment/invocation.hpp"
#include "farm/farm.hpp"

namespace ensgen::experiment {

/// `ensgen study`, on the master.
void study(const Invocation& invocation, farm::Farm& farm);

}  // namespace ensgen::experiment
