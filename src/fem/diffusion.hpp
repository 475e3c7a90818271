#pragma once

#include <memory>

#include "core/problem.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"
#include "fem/method.hpp"

namespace ensgen::fem {

/// The equation as a problem whose parameters, D1, D2, ..., are the coefficients of its regions.
/// Solving needs a Session.
std::unique_ptr<Problem> make_diffusion(Equation equation, const SolverOptions& options = {});

/// The equation with a coefficient that differs in every cell, so its regions are not used. The
/// parameters xi1, xi2, ... weigh the modes of log D.
std::unique_ptr<Problem> make_diffusion(Equation equation, LogField field,
                                        SolverOptions options = {});

}  // namespace ensgen::fem
