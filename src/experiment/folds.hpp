#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "algebra/covariance.hpp"
#include "algebra/levelling.hpp"
#include "algebra/subspace.hpp"
#include "experiment/fold_tasks.hpp"
#include "experiment/solve_set.hpp"

namespace ensgen::experiment {

/// The first solves of a set that is in folds, and the frame of those that generators learn from.
class Folds {
 public:
  /// Runs the solves that the journal lacks, and gives the ranks the frame.
  Folds(SolveSet set, std::size_t solves, std::size_t training);

  const SolveSet& set() const { return set_; }
  const Run& run() const { return set_.run; }
  const Dataset& data() const { return data_; }
  const algebra::Subspace& frame() const { return framed_.subspace; }

  /// Named outputs may be in any units, so generators and choices see them on one scale. The frame
  /// is orthonormal on that scale.
  const algebra::Levelling& levelling() const { return levelling_; }

  /// Of the solves that generators learn from.
  const Matrix<double>& coordinates() const { return framed_.coordinates; }

  std::size_t solves() const { return data_.solutions.rows(); }
  std::size_t count() const { return solution_means_.rows(); }

  /// A row for each solve, and a column for each of the case's quantities.
  Matrix<double> quantities() const;

  /// A row for each fold.
  const Matrix<double>& solution_means() const { return solution_means_; }

  /// A row for each fold: the mean of its rows of `by_solve`.
  static Matrix<double> means_by_fold(const Matrix<double>& by_solve);

  /// The half-width of the mean of a row for each fold, as an RMS over the columns. Each column
  /// may have an allowance for skew. A guide is on the common scale, unless there is a tolerance.
  double rms_halfwidth(const Matrix<double>& by_fold, std::span<const double> allowances,
                       bool as_guide) const;

 private:
  SolveSet set_;
  Dataset data_;
  algebra::Levelling levelling_{std::vector<double>()};
  algebra::Embedding framed_;
  Matrix<double> solution_means_;
};

/// A generator for each fold, fitted without it, and the samples drawn from them so far. The
/// generator "none" predicts the frame's origin and draws nothing.
class FoldGenerators {
 public:
  /// Fits them, and predicts each solve. It keeps a pointer to the folds.
  FoldGenerators(const Folds& folds, std::string generator);

  const Folds& folds() const { return *folds_; }
  const std::string& generator() const { return generator_; }
  bool is_none() const { return generator_ == no_generator; }

  /// Whether it must guess at inputs far beyond the solves. One with the equation need not.
  bool extrapolates() const;

  /// Names all that the estimate rests on.
  std::string identity() const;

  /// The answer of one fold's fit.
  Record fit(std::size_t fold) const { return folds_->run().journal->read(fit_key(fold)); }

  /// The key of a task that works on those points of a fold's generator.
  std::string points_key(std::size_t fold, const std::string& what, const Points& points) const;

  FoldModel model(std::size_t fold) const;

  /// From an operation count.
  double sample_seconds() const { return sample_seconds_; }

  /// A sample for each solve, from the generator that never saw it.
  const Matrix<double>& predictions() const { return predictions_; }

  /// The RMS error of those predictions, over nodes and solves.
  double held_out_error() const;

  /// Raises the samples from each fold's generator to this many.
  void generate(std::size_t each);

  std::size_t generated_each() const { return generated_each_; }
  const std::vector<algebra::Covariance>& generated() const { return generated_; }

  /// The first samples from each generator in turn.
  Matrix<double> samples(std::size_t each) const;

  // RMS half-widths of the mean field. The two parts are on the high side, and only guide choices.

  double halfwidth() const;
  double halfwidth_from_solves() const;
  double halfwidth_from_generated() const;

 private:
  std::string fit_key(std::size_t fold) const;
  std::string sample_key(std::size_t fold, const std::string& which) const;
  Points points(std::size_t fold, std::size_t first, std::size_t count) const;
  Step fit_step(std::size_t fold) const;
  Step prediction_step(std::size_t fold) const;
  void fit_and_predict();
  void allow_for_skew();

  /// The fold means of u minus the fields of these samples, a row for each fold.
  Matrix<double> solution_means_minus(const Matrix<double>& samples) const;

  const Folds* folds_;
  std::string generator_;
  double sample_seconds_ = 0;
  Matrix<double> predictions_;
  std::vector<double> allowances_;  // at each node
  std::size_t generated_each_ = 0;
  std::vector<algebra::Covariance> generated_;
  Matrix<double> last_change_;  // of each fold's mean sample, over the later half of its samples
};

}  // namespace ensgen::experiment
