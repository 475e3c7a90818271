#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/linear_operator.hpp"
#include "core/matrix.hpp"
#include "core/quantity.hpp"
#include "core/residual.hpp"

namespace ensgen {

/// Parameters in, a vector out. Making one is cheap and needs no solver library; the first solve
/// sets up whatever later ones reuse.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual std::vector<std::string> parameter_names() const = 0;

  /// A row for each entry of a solution: where it lies.
  virtual const Matrix<double>& coordinates() const = 0;

  /// A rough figure, from sizes alone, that orders tasks and predicts the time left.
  virtual double solve_seconds() const = 0;

  /// Throws InputError for values that the problem cannot take.
  virtual void check(std::span<const double> parameters) const = 0;

  /// Throws unless it converged. The result does not depend on earlier solves.
  virtual std::vector<double> solve(std::span<const double> parameters) = 0;

  // What these return must not outlive the problem.

  /// Its equation, cut down to about `terms` terms if it has one for each cell.
  virtual std::shared_ptr<LinearOperator> linear_operator(std::size_t terms) const = 0;

  virtual std::unique_ptr<Residual> residual() const = 0;

  /// Throws InputError if the quantity misses the mesh.
  virtual Quantity quantity(const QuantitySpec& spec) const = 0;
};

}  // namespace ensgen
