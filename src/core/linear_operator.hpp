#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen {

/// A problem's equation as Σ θ_t(p) K_t u = load, with weights θ_t > 0 and symmetric, positive
/// semi-definite terms K_t. It may be an approximation that has fewer terms than the truth.
/// A load f that varies is a term too, with a weight of either sign: -(e f' + f e'), where e picks
/// the last of the vectors that it is projected on, their origin.
class LinearOperator {
 public:
  using Receiver = std::function<void(std::size_t term, const Matrix<double>& projected)>;

  virtual ~LinearOperator() = default;

  virtual std::size_t terms() const = 0;

  /// A row of weights for each row of parameters.
  virtual Matrix<double> weights(const Matrix<double>& parameters) const = 0;

  /// For the rows of V, hands over V K_t V' for each term in turn, and returns V load.
  virtual std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) = 0;
};

}  // namespace ensgen
