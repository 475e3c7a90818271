#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/generator.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// The RMS of R over the solutions. One with no parameters takes its least over the admissible
/// ones.
double rms_residual(Residual& residual, const Case& spec, const Dataset& samples);

/// û' H û at each row of parameters, averaged over the unit vectors û of up to 32 of the errors.
std::vector<double> sensitivities(Residual& residual, const Matrix<double>& parameters,
                                  const Matrix<double>& errors);

/// Fresh parameters, with their R² in multiples of its mean for the field `typical`.
Unsolved unsolved_of(const Workbench& bench, std::span<const double> typical, Seed seed);

/// Answered with "residual", for a few samples of a saved model, and with the first `shown` of
/// those as "samples". Without an equation it is NaN.
Record residual_request(const std::string& generator, Record saved, Seed seed, std::size_t shown);

Handlers residual_handlers();

}  // namespace ensgen::experiment
