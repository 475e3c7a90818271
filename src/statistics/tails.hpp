#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "statistics/cross_fit.hpp"
#include "statistics/order.hpp"

namespace ensgen::statistics {

/// Quantiles and exceedance probabilities, by the cross-fitted estimator, one output at a time.
///
/// P(u ≤ t) is the share G(t) of generated values up to t, plus the share of solves with
/// u ≤ t < g, minus that with g ≤ t < u. Exact binomial bounds on those two counts give a band
/// that holds for any generator, but is never narrower than about 4/N. So where the generator is
/// good, with every held-out residual under half the spread, u is also taken to lie within twice
/// the largest residual of g, and the interval is what both allow.
class TailEstimator {
 public:
  TailEstimator(std::size_t solves, std::size_t folds, double confidence);

  /// `generated` has equally many values from each fold in turn, and must outlive the calls below.
  /// With none, the estimates are those of the solves alone.
  void observe(const HeldOut& held_out, std::span<const double> generated);

  /// An end that the solves are too few to bound is infinite.
  Interval quantile(double level);

  /// P(u > threshold)
  Interval exceedance(double threshold) const;

 private:
  /// From `start` to the next one's, `over` solves have u ≤ t < g, and `under` have g ≤ t < u.
  struct Stretch {
    double start;
    std::size_t over;
    std::size_t under;
  };

  /// P(u ≤ t) - G(t) on a stretch, given the half-width of G.
  Interval correction(const Stretch& stretch, double generated_halfwidth) const;

  /// G(t)
  Interval generated_up_to(double t) const;

  /// The least t with G(t) ≥ level.
  double generated_quantile(double level);

  std::size_t folds_;
  Replicates replicates_;
  double unseen_;                // an upper bound on the expected count, when the count is zero
  std::vector<Interval> share_;  // Clopper and Pearson's interval for each count of solves

  std::span<const double> generated_;
  OrderStatistics order_;
  std::vector<Stretch> stretches_;
  double lowest_ = 0;
  double highest_ = 0;
  double reach_ = 0;  // the bound on |u - g|, or infinity
};

}  // namespace ensgen::statistics
