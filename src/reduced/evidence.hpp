#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/generator.hpp"

namespace ensgen::reduced {

/// The covariance k(x, y) = 1 / √(1 + |φ(x) - φ(y)|²) of a Gaussian process, and its likelihood.
///
/// φ(x) has an entry a_j x_j for each input, and one b_h tanh(w_h · x) for each feature. The first
/// give each input its own length. The features learn the few directions, often oblique, across
/// which a solution changes sharply. The hyperparameters are a, b, the w_h, and last the logarithm
/// of the noise's variance.
class Kernel {
 public:
  Kernel(std::size_t inputs, std::size_t features) : inputs_(inputs), features_(features) {}

  std::vector<double> initial(Seed seed) const;

  /// φ of each row.
  Matrix<double> embed(std::span<const double> hyper, const Matrix<double>& points) const;

  /// Between each row of `a` and each of `b`, which `embed` gave.
  static Matrix<double> between(const Matrix<double>& a, const Matrix<double>& b);

  /// Among the rows, with the noise.
  static Matrix<double> among(std::span<const double> hyper, const Matrix<double>& embedded);

  /// Twice the negative log-likelihood of one output, up to a constant, with each output's variance
  /// at its best. Outputs count in proportion to their spread. Sets the gradient.
  double misfit(std::span<const double> hyper, const Dataset& data,
                std::span<double> gradient) const;

 private:
  Matrix<double> directions(std::span<const double> hyper) const;
  Matrix<double> unscaled(std::span<const double> hyper, const Matrix<double>& points) const;

  std::size_t inputs_;
  std::size_t features_;
};

}  // namespace ensgen::reduced
