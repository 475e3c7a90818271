#pragma once

#include "commands/invocation.hpp"
#include "farm/farm.hpp"

// Each is the master's side of the command of that name.

namespace ensgen::commands {

void solve(const Invocation& invocation, farm::Farm& farm);
void study(const Invocation& invocation, farm::Farm& farm);
/// Throws Shortfall, with every output written, if the tolerance is not met.
void estimate(const Invocation& invocation, farm::Farm& farm);
void tune(const Invocation& invocation, farm::Farm& farm);

// The master does all of these.

/// Says whether the case is valid, and what each command would need.
void check(const Invocation& invocation, farm::Farm& farm);
void residual(const Invocation& invocation, farm::Farm& farm);
void generate(const Invocation& invocation, farm::Farm& farm);

/// Every rank's side of them all. Workers read no file: the briefing has the case.
farm::Work make_work(const Bytes& briefing, std::optional<int> gpu, int rank);

}  // namespace ensgen::commands
