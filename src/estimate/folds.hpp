#pragma once

#include <vector>

#include "algebra/column_scaling.hpp"
#include "algebra/subspace.hpp"
#include "estimate/fold_generator.hpp"
#include "estimate/options.hpp"
#include "execution/solves.hpp"

namespace ensgen::estimate {

/// The first solves of a set, dealt into folds, and a reduced basis that spans those that the
/// generators learn from.
class Folds {
 public:
  /// The options must outlive it.
  Folds(execution::SolveSet set, Solves data, const Options& options);

  const execution::SolveSet& set() const { return set_; }
  execution::Executor& executor() const { return set_.executor(); }
  const Model& model() const { return *executor().setup().model; }
  const Options& options() const { return *options_; }

  const Solves& data() const { return data_; }
  std::size_t solves() const { return data_.solutions.rows(); }
  std::size_t count() const { return solution_means_.rows(); }
  /// A row for each fold.
  const Matrix<double>& solution_means() const { return solution_means_; }
  /// A row for each solve, and a column for each quantity.
  Matrix<double> quantities() const;

  /// Named outputs may be in any units, so generators, and the choice between them, see them on one
  /// scale. The basis is orthonormal on that scale.
  const algebra::ColumnScaling& scaling() const { return scaling_; }
  const algebra::Subspace& basis() const { return basis_; }
  /// Of the solves that generators learn from.
  const Matrix<double>& coordinates() const { return coordinates_; }
  /// For tasks. It must not outlive this.
  execution::Shared<ReducedSpace> space() const;

 private:
  execution::SolveSet set_;
  const Options* options_;
  Solves data_;
  Matrix<double> solution_means_;
  algebra::ColumnScaling scaling_{std::vector<double>()};
  algebra::Subspace basis_;
  Matrix<double> coordinates_;
  std::string space_name_;
};

/// A row for each fold: the mean of its rows of `by_solve`.
Matrix<double> means_by_fold(const Matrix<double>& by_solve);

}  // namespace ensgen::estimate
