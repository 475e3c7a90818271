#pragma once

#include <span>
#include <vector>

#include "core/generator.hpp"
#include "execution/setup.hpp"

namespace ensgen::training {

/// Throws InputError for a black box.
const DiscreteEquation& equation_of(const Model& model);

/// The RMS of R over the solutions. One with no parameters takes its least over the admissible
/// ones.
double rms_residual(Residual& residual, const sampling::Inputs& inputs, const Solves& samples);

/// û' H û at each row of parameters, averaged over the unit vectors û of up to 32 of the errors.
std::vector<double> sensitivities(Residual& residual, const Matrix<double>& parameters,
                                  const Matrix<double>& errors);

/// Fresh parameters, with their R² in multiples of its mean for the field `typical`.
Unsolved unsolved_of(const execution::Setup& setup, std::span<const double> typical, Seed seed);

}  // namespace ensgen::training
