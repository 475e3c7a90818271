#pragma once

#include "experiment/invocation.hpp"

namespace ensgen::experiment {

/// `ensgen w1`. Throws Shortfall, after its output, if the solver did not converge.
void w1(const Invocation& invocation);

}  // namespace ensgen::experiment
