#pragma once

#include <cstddef>
#include <vector>

#include "core/generator.hpp"

namespace ensgen::reduced {

/// Gaussian processes of mean zero, one for each output, that share a Kernel.
class Posterior {
 public:
  Posterior() = default;

  /// It can give means, but no variances.
  explicit Posterior(const Record& saved);

  /// Fits the kernel by its likelihood. Returns the misfit at each step.
  std::vector<double> tune(const Dataset& data, std::size_t features, std::size_t steps, Seed seed,
                           const Tick& tick);

  /// With the kernel as last tuned.
  void condition(const Dataset& data);

  Matrix<double> mean(const Matrix<double>& points) const;

  /// Of the first output, without its noise.
  std::vector<double> variance(const Matrix<double>& points) const;

  /// For one mean.
  std::size_t operations() const {
    return centres_.rows() * (centres_.columns() + weights_.columns() + 30);
  }

  Record save() const;

 private:
  Matrix<double> embedded(const Matrix<double>& points) const;

  std::vector<double> hyper_;
  Matrix<double> centres_;  // the data, embedded
  Matrix<double> weights_;
  Matrix<double> inverse_;
  double prior_variance_ = 0;
};

}  // namespace ensgen::reduced
