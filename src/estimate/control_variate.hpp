#pragma once

#include <string>
#include <vector>

#include "estimate/folds.hpp"
#include "training/saved_generator.hpp"

namespace ensgen::estimate {

/// A cross-fitted control variate. For each fold k, a generator g_k is fitted to the solves u of
/// the other folds, and
///
///   mean of g_k over generated points + mean of (u - g_k) over fold k
///
/// is an unbiased estimate of E[u]. The scatter of these gives the interval, so a poor generator
/// widens it but does not bias the estimate. The generator "none" is a constant, and draws nothing.
class ControlVariate {
 public:
  /// Fits the generators, and predicts each solve. The folds must outlive it.
  static ControlVariate fit(const Folds& folds, std::string generator);

  const Folds& folds() const { return *folds_; }
  const std::string& generator() const { return generator_; }
  bool is_none() const { return generator_ == no_generator; }
  /// Whether it must guess at inputs far beyond the solves.
  bool extrapolates() const;
  /// Names all that it rests on so far.
  std::string identity() const;

  FoldGenerator of_fold(std::size_t fold) const;
  training::SavedGenerator saved() const;
  /// From an operation count.
  double sample_seconds() const { return sample_seconds_; }

  /// A sample for each solve, from the generator that never saw it.
  const Matrix<double>& predictions() const { return predictions_; }
  /// The RMS error of those, over outputs and training solves, on the folds' common scale.
  double held_out_error() const;
  /// For each output in its own units, over all the solves.
  const std::vector<double>& held_out_errors() const { return errors_; }

  /// Raises the samples from each fold's generator to this many.
  void generate(std::size_t each);
  std::size_t generated_each() const { return generated_each_; }
  const std::vector<algebra::Covariance>& generated() const { return generated_; }
  /// The first samples from each generator in turn.
  Matrix<double> samples(std::size_t each) const;

  /// Of the mean, as an RMS over the outputs.
  double halfwidth() const;

  // Its two parts, on the high side. They choose the generator and the samples to draw. A tolerance
  // is in the outputs' own units, so they are too. Without one they are on the common scale, so
  // that an output in small units counts as much as any.
  double halfwidth_from_solves() const;
  double halfwidth_from_generated() const;

 private:
  ControlVariate(const Folds& folds, std::string generator);

  std::string fit_key(std::size_t fold) const;
  training::Fitted fitted(std::size_t fold) const;
  Seed generated_seed(std::size_t fold) const;
  void fit_and_predict();
  void measure_residuals();
  /// The fold means of u minus the fields of these samples, a row for each fold.
  Matrix<double> solution_means_minus(const Matrix<double>& samples) const;
  double rms_halfwidth(const Matrix<double>& by_fold, std::span<const double> allowances,
                       bool on_common_scale) const;

  const Folds* folds_;
  std::string generator_;
  double sample_seconds_ = 0;
  Matrix<double> predictions_;
  // For each output.
  std::vector<double> allowances_;
  std::vector<double> errors_;

  std::size_t generated_each_ = 0;
  std::vector<algebra::Covariance> generated_;
  Matrix<double> last_change_;  // of each fold's mean sample, over the later half of its samples
};

}  // namespace ensgen::estimate
