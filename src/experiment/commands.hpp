#pragma once

#include "experiment/invocation.hpp"
#include "farm/farm.hpp"

// Each is the master's side of the command of that name.

namespace ensgen::experiment {

void solve(const Invocation& invocation, farm::Farm& farm);

void study(const Invocation& invocation, farm::Farm& farm);

/// Throws Shortfall, with every output written, if the tolerance is not met.
void estimate(const Invocation& invocation, farm::Farm& farm);

/// Says whether the case is valid, and what each command would need.
void check(const Invocation& invocation, farm::Farm& farm);

void tune(const Invocation& invocation, farm::Farm& farm);

/// It takes seconds, and the master does it all.
void residual(const Invocation& invocation, farm::Farm& farm);

/// Writing takes longer than generating, so the master does it all.
void generate(const Invocation& invocation, farm::Farm& farm);

}  // namespace ensgen::experiment
