#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen {

/// An affine decomposition of a problem's equation, Σ θ_t(p) K_t u = load, with weights θ_t > 0 and
/// symmetric, positive semi-definite terms K_t. It may be an approximation with fewer terms than
/// the exact operator. A parameter-dependent load f is also a term, with a weight of either sign.
/// Its projection is -(e f' + f e'), where e selects the last of the projection vectors, which is
/// the subspace's origin.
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
