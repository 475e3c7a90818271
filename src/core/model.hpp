#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/linear_operator.hpp"
#include "core/matrix.hpp"
#include "core/output_names.hpp"
#include "core/problem.hpp"
#include "core/quantity.hpp"
#include "core/residual.hpp"

namespace ensgen {

/// Row i of `solutions` belongs to row i of `parameters`.
struct Solves {
  Matrix<double> parameters;
  Matrix<double> solutions;
};

/// The linear system behind a model. What it returns must not outlive the model.
class DiscreteEquation {
 public:
  virtual ~DiscreteEquation() = default;

  /// Cut down to about `terms` terms if it has one for each cell.
  virtual std::shared_ptr<LinearOperator> linear_operator(std::size_t terms) const = 0;
  virtual std::unique_ptr<Residual> residual() const = 0;
};

/// A map from parameters to outputs: the built-in equation, a user's solver or a fitted surrogate.
/// Making one is cheap and needs no solver library; the first evaluation sets up whatever later
/// ones reuse. It stays on one thread.
class Model {
 public:
  virtual ~Model() = default;

  /// A row of outputs for each row of parameters, and a function of that row alone. Throws unless
  /// every solve converged.
  virtual Matrix<double> evaluate(const Matrix<double>& parameters,
                                  const Evaluation& evaluation) = 0;

  /// For one row of parameters.
  std::vector<double> solve(std::span<const double> parameters, const Evaluation& evaluation = {}) {
    const Matrix<double> row = evaluate(as_row(parameters), evaluation);
    return {row.values().begin(), row.values().end()};
  }

  /// Throws InputError for values that it cannot take.
  virtual void check(std::span<const double> /*parameters*/) const {}

  // Its cost.

  /// For one solve, from sizes alone. It orders tasks and predicts the time left.
  virtual double solve_seconds() const = 0;
  /// Whether solves are worth saving one by one, and worth a long search for a better surrogate.
  virtual bool is_costly() const { return true; }

  // Its output space.

  /// A row for each output: where it lies. It has no columns if they have names instead.
  virtual const Matrix<double>& coordinates() const = 0;
  virtual OutputNames names() const { return {}; }
  /// The outputs at the corners of each cell, if there is a mesh.
  virtual Matrix<int> cells() const { return {}; }
  /// The nodes along each axis, if the outputs lie on a regular grid, and else 0.
  virtual std::size_t grid_side() const { return 0; }
  std::size_t outputs() const { return coordinates().rows(); }

  /// Throws InputError if the quantity misses the mesh.
  virtual Quantity quantity(const QuantitySpec& spec) const {
    return {.entries = {{0, spec.output, 1}}};
  }

  /// Null for a black box.
  virtual const DiscreteEquation* equation() const { return nullptr; }
};

}  // namespace ensgen
