#include "training/residuals.hpp"

#include <algorithm>
#include <cmath>

#include "algebra/dense.hpp"
#include "algebra/minimise.hpp"

namespace ensgen::training {
namespace {

/// Each parameter is a quantile of its law, so it stays admissible. The search starts from the
/// medians.
double least_squared(Residual& residual, const std::vector<sampling::Distribution>& laws,
                     std::span<const double> field) {
  const auto parameter = [&](std::size_t j, double angle) {
    return laws[j].quantile(0.5 + (0.5 - 1e-6) * std::sin(angle));
  };
  const auto squared = residual.at(field);
  const auto logarithm = [&](std::span<const double> angles, std::span<double> gradient) {
    constexpr double step = 1e-6;
    std::vector<double> parameters(angles.size());
    for (std::size_t j = 0; j < angles.size(); ++j) parameters[j] = parameter(j, angles[j]);
    const double value = squared(parameters, gradient);
    for (std::size_t j = 0; j < angles.size(); ++j) {
      gradient[j] *=
          (parameter(j, angles[j] + step) - parameter(j, angles[j] - step)) / (2 * step * value);
    }
    return std::log(value);
  };
  std::vector<double> angles(laws.size());
  return std::exp(algebra::minimise(logarithm, angles, 60, [](double) {}).back());
}

}  // namespace

const DiscreteEquation& equation_of(const Model& model) {
  if (const DiscreteEquation* equation = model.equation()) return *equation;
  throw InputError("a residual needs the equation, which this problem does not show");
}

double rms_residual(Residual& residual, const sampling::Inputs& inputs, const Solves& samples) {
  double sum = 0;
  for (std::size_t i = 0; i < samples.solutions.rows(); ++i) {
    const std::span<const double> field = samples.solutions.row(i);
    sum += samples.parameters.columns() > 0
               ? residual.squared(samples.parameters.row(i), field, {}, {})
               : least_squared(residual, inputs.laws(), field);
  }
  return std::sqrt(sum / to_real(samples.solutions.rows()));
}

std::vector<double> sensitivities(Residual& residual, const Matrix<double>& parameters,
                                  const Matrix<double>& errors) {
  const std::size_t directions = std::min<std::size_t>(32, errors.rows());
  std::vector<double> found(parameters.rows());
  for (std::size_t k = 0; k < directions; ++k) {
    const double norm = algebra::dot(errors.row(k), errors.row(k));
    for (std::size_t i = 0; norm != 0 && i < found.size(); ++i) {
      found[i] += residual.second_variation(parameters.row(i), errors.row(k)) /
                  (norm * to_real(directions));
    }
  }
  return found;
}

Unsolved unsolved_of(const execution::Setup& setup, std::span<const double> typical, Seed seed) {
  constexpr std::size_t count = 4096;
  constexpr std::size_t for_the_unit = 32;
  const Matrix<double> parameters = setup.inputs.draw(sampling::Design::sobol, seed, 0, count);
  const std::shared_ptr<Residual> residual = equation_of(*setup.model).residual();
  double unit = 0;
  for (std::size_t i = 0; i < for_the_unit; ++i) {
    unit += residual->squared(parameters.row(i), typical, {}, {}) / for_the_unit;
  }
  return {parameters, [=](std::span<const double> predicted, std::span<const double> row,
                          std::span<double> gradient) {
            const double value = residual->squared(parameters.row(static_cast<std::size_t>(row[0])),
                                                   predicted, {}, gradient);
            for (double& entry : gradient) entry /= unit;
            return value / unit;
          }};
}

}  // namespace ensgen::training
