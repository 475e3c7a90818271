#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/matrix.hpp"
#include "core/tick.hpp"

namespace ensgen {

/// The circumstances of one solve.
struct Evaluation {
  /// From 1, and the same when the solve is done again.
  std::size_t id = 1;
  int rank = 0;
  Tick tick = [](double) {};
};

/// A solver of the user's that is linked with ensgen: parameters in, a vector out.
class Problem {
 public:
  virtual ~Problem() = default;

  /// A row for each entry of a solution: where it lies. It has no columns if they lie nowhere.
  virtual const Matrix<double>& coordinates() const = 0;

  /// A rough figure, from sizes alone, that orders tasks and predicts the time left.
  virtual double solve_seconds() const = 0;

  /// Throws SolveFailure if it has no result. The result does not depend on earlier solves.
  virtual std::vector<double> solve(std::span<const double> parameters,
                                    const Evaluation& evaluation = {}) = 0;
};

}  // namespace ensgen
