#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/linear_operator.hpp"
#include "core/matrix.hpp"
#include "core/quantity.hpp"
#include "core/residual.hpp"
#include "core/tick.hpp"

namespace ensgen {

/// The circumstances of one solve.
struct Evaluation {
  /// From 1, and the same when the solve is done again.
  std::size_t id = 1;
  int rank = 0;
  Tick tick = [](double) {};
};

/// Parameters in, a vector out. Making one is cheap and needs no solver library; the first solve
/// sets up whatever later ones reuse.
class Problem {
 public:
  virtual ~Problem() = default;

  /// A row for each entry of a solution: where it lies. It has no columns if they lie nowhere.
  virtual const Matrix<double>& coordinates() const = 0;

  /// The entries at the corners of each cell, if there is a mesh.
  virtual Matrix<int> cells() const { return {}; }

  /// A rough figure, from sizes alone, that orders tasks and predicts the time left.
  virtual double solve_seconds() const = 0;

  /// Throws InputError for values that the problem cannot take.
  virtual void check(std::span<const double> /*parameters*/) const {}

  /// Throws unless it converged. The result does not depend on earlier solves.
  virtual std::vector<double> solve(std::span<const double> parameters,
                                    const Evaluation& evaluation = {}) = 0;

  // What these return must not outlive the problem.

  /// Its equation, cut down to about `terms` terms if it has one for each cell.
  virtual std::shared_ptr<LinearOperator> linear_operator(std::size_t /*terms*/) const {
    throw InputError("`minimal-residual` needs the equation, which this problem does not show");
  }

  virtual std::unique_ptr<Residual> residual() const {
    throw InputError("a residual needs the equation, which this problem does not show");
  }

  /// Throws InputError if the quantity misses the mesh.
  virtual Quantity quantity(const QuantitySpec& spec) const {
    return {.entries = {{0, spec.output, 1}}};
  }
};

}  // namespace ensgen
