#pragma once

#include <cstddef>
#include <span>

#include "statistics/interval.hpp"

// The cross-fitted estimator rests on E[f(u)] = E[f(g)] + E[f(u) - f(g)] for a generator g. The
// solves are dealt into independent folds, and g_k is fitted without fold k. Generated samples
// estimate the first term and fold k the second, so each fold gives an unbiased replicate.

namespace ensgen::statistics {

/// Solve i belongs to fold i mod 8. Stored runs rely on this.
inline constexpr std::size_t most_folds = 8;

/// One output at every solve: its true value, and what the generator that never saw it predicts.
struct HeldOut {
  std::span<const double> solved;
  std::span<const double> predicted;
};

/// Half-widths from the scatter of replicates, by Student's t with a margin.
class Replicates {
 public:
  Replicates(std::size_t count, double confidence);

  /// Of their mean.
  double halfwidth(std::span<const double> replicates) const;

  /// What to add to it for the skew of the residuals behind them. A long tail is usually
  /// underrepresented in a few solves, and then their scatter is too small as well.
  double allowance(std::span<const double> residuals) const;

 private:
  double factor_;
};

/// What to add to the half-widths of a mean and of a variance for inputs beyond all the solves.
struct Unseen {
  double mean = 0;
  double variance = 0;
};

/// An allowance for extrapolation. With long-tailed inputs, about one draw in N lies beyond all N
/// solves, where no residual measures the generator's error. Adding a constant to the residuals
/// does not change the result.
Unseen beyond_the_solves(std::span<const double> solved, std::span<const double> residuals);

/// All that is added to the replicates' half-width of a mean.
double mean_allowance(std::span<const double> solved, std::span<const double> residuals,
                      const Replicates& replicates, bool extrapolates);

struct MeanAndSpread {
  double mean;
  double mean_halfwidth;
  double deviation;
  double deviation_halfwidth;
};

/// `means` and `variances` are those of each fold's generated samples.
MeanAndSpread estimate_moments(const HeldOut& held_out, std::span<const double> means,
                               std::span<const double> variances, const Replicates& replicates,
                               bool extrapolates = false);

/// A Sobol index with its low and high end, from each fold's generator's, and their held-out error
/// in standard deviations. All are NaN if that is.
Interval sobol_index(std::span<const double> by_fold, double error, const Replicates& replicates);

}  // namespace ensgen::statistics
