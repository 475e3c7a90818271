#pragma once

#include "experiment/invocation.hpp"
#include "farm/farm.hpp"

namespace ensgen::experiment {

/// `ensgen solve`, on the master.
void solve(const Invocation& invocation, farm::Farm& farm);

}  // namespace ensgen::experiment
