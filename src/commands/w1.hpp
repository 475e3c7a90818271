#pragma once

#include "commands/invocation.hpp"

namespace ensgen::commands {

/// `ensgen w1`. Throws Shortfall, after its output, if the solver did not converge.
void w1(const Invocation& invocation);

}  // namespace ensgen::commands
