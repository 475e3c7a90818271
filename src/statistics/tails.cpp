#include "statistics/tails.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include <boost/math/special_functions/beta.hpp>

#include "core/ranges.hpp"

namespace ensgen::statistics {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Narrows an interval to the bounds. Its value moves inside them.
Interval within(Interval interval, double low, double high) {
  return {std::clamp(interval.value, low, high), std::clamp(interval.low, low, high),
          std::clamp(interval.high, low, high)};
}

/// The bound on |u - g| that the held-out residuals support.
double reach_of(const HeldOut& held_out) {
  const auto count = to_real(held_out.solved.size());
  const double mean = std::reduce(held_out.solved.begin(), held_out.solved.end()) / count;
  double reach = 0;
  double squares = 0;
  for (std::size_t i = 0; i < held_out.solved.size(); ++i) {
    reach = std::max(reach, 2 * std::abs(held_out.solved[i] - held_out.predicted[i]));
    squares += std::pow(held_out.solved[i] - mean, 2);
  }
  return reach <= std::sqrt(squares / count) ? reach : infinity;
}

}  // namespace

TailEstimator::TailEstimator(std::size_t solves, std::size_t folds, double confidence)
    : folds_(folds), replicates_(folds, confidence), unseen_(-std::log((1 - confidence) / 2)) {
  const auto n = to_real(solves);
  share_.assign(solves + 1, {.value = 0, .low = 0, .high = 1});
  for (std::size_t count = 1; count <= solves; ++count) {
    const auto k = to_real(count);
    share_[count].value = k / n;
    share_[count].low = boost::math::ibeta_inv(k, n - k + 1, (1 - confidence) / 2);
    share_[solves - count].high = 1 - share_[count].low;
  }
}

void TailEstimator::observe(const HeldOut& held_out, std::span<const double> generated) {
  generated_ = generated;
  const auto range = std::ranges::minmax(held_out.solved);
  lowest_ = range.min;
  highest_ = range.max;
  reach_ = generated.empty() ? infinity : reach_of(held_out);
  if (!generated.empty()) {
    order_.assign(generated);
    lowest_ = std::min(lowest_, order_[0]);
    highest_ = std::max(highest_, order_[generated.size() - 1]);
  }

  // Each solve changes a count between its u and its g. The sums wrap around, and then back.
  constexpr std::size_t down = -1;
  stretches_.assign(1, {-infinity, 0, 0});
  for (std::size_t i = 0; i < held_out.solved.size(); ++i) {
    const double u = held_out.solved[i];
    const double g = generated.empty() ? infinity : held_out.predicted[i];
    if (u < g) stretches_.insert(stretches_.end(), {{u, 1, 0}, {g, down, 0}});
    if (g < u) stretches_.insert(stretches_.end(), {{g, 0, 1}, {u, 0, down}});
  }
  std::ranges::sort(stretches_, {}, &Stretch::start);
  std::size_t kept = 0;
  for (std::size_t i = 1; i < stretches_.size() && stretches_[i].start < infinity; ++i) {
    const Stretch next{stretches_[i].start, stretches_[kept].over + stretches_[i].over,
                       stretches_[kept].under + stretches_[i].under};
    if (next.start > stretches_[kept].start) ++kept;
    stretches_[kept] = next;
  }
  stretches_.resize(kept + 1);
}

Interval TailEstimator::correction(const Stretch& stretch, double generated_halfwidth) const {
  const Interval over = share_[stretch.over];
  if (generated_.empty()) return over;
  const Interval under = share_[stretch.under];
  // A solve is in one count at most, so the two vary against each other.
  const double both = over.value * under.value;
  const double correlation =
      both == 0 ? 0 : std::sqrt(both / ((1 - over.value) * (1 - under.value)));
  const auto combined = [&](double a, double b) {
    return std::sqrt(a * a + b * b + 2 * correlation * a * b + std::pow(generated_halfwidth, 2));
  };
  const double value = over.value - under.value;
  return {value, value - combined(over.value - over.low, under.high - under.value),
          value + combined(over.high - over.value, under.value - under.low)};
}

Interval TailEstimator::generated_up_to(double t) const {
  if (generated_.empty()) return {};
  const std::size_t each = generated_.size() / folds_;
  std::array<double, most_folds> shares{};
  for (std::size_t k = 0; k < folds_; ++k) {
    const auto count = std::ranges::count_if(generated_.subspan(k * each, each),
                                             [t](double value) { return value <= t; });
    shares[k] = to_real(count) / to_real(each);
  }
  const double value = std::reduce(shares.begin(), shares.end()) / to_real(folds_);
  const double halfwidth = std::hypot(replicates_.halfwidth(std::span(shares).first(folds_)),
                                      unseen_ / to_real(generated_.size()));
  return {value, value - halfwidth, value + halfwidth};
}

double TailEstimator::generated_quantile(double level) {
  if (level <= 0) return -infinity;
  if (level > 1 || generated_.empty()) return infinity;
  const double count = std::ceil(level * to_real(generated_.size()));
  return order_[static_cast<std::size_t>(count) - 1];
}

Interval TailEstimator::quantile(double level) {
  if (lowest_ == highest_) return {lowest_, lowest_, lowest_};
  const Interval share = generated_up_to(generated_quantile(level));
  const double halfwidth = share.high - share.value;

  // The estimated P(u ≤ t) need not rise. The value is where it would reach the level once its
  // values are sorted, which keeps quantiles in order.
  Interval found{lowest_, infinity, -infinity};
  for (std::size_t i = 0; i < stretches_.size(); ++i) {
    const double start = stretches_[i].start;
    const double end = i + 1 < stretches_.size() ? stretches_[i + 1].start : infinity;
    const Interval shift = correction(stretches_[i], halfwidth);
    const double reached = std::min({generated_quantile(level - shift.value), end, highest_});
    found.value += std::max(0.0, reached - std::max(start, lowest_));
    if (const double first = generated_quantile(level - shift.high); first < end) {
      found.low = std::min(found.low, std::max(first, start));
    }
    if (const double last = generated_quantile(level - shift.low); last > start) {
      found.high = std::min(last, end);
    }
  }
  if (reach_ < infinity) {
    const double value = generated_quantile(level);
    const double low = generated_quantile(level - halfwidth) - reach_;
    const double high = generated_quantile(level + halfwidth) + reach_;
    found = within(found, low, high);
    found.value = std::clamp(found.value, value - reach_, value + reach_);
  }
  return {found.value, std::min(found.low, found.value), std::max(found.high, found.value)};
}

Interval TailEstimator::exceedance(double threshold) const {
  if (lowest_ == highest_) {
    const double certain = lowest_ > threshold ? 1 : 0;
    return {certain, certain, certain};
  }
  const Interval share = generated_up_to(threshold);
  const Interval shift =
      correction(*std::prev(std::ranges::upper_bound(stretches_, threshold, {}, &Stretch::start)),
                 share.high - share.value);
  Interval up_to{share.value + shift.value, share.value + shift.low, share.value + shift.high};
  if (reach_ < infinity) {
    const Interval least = generated_up_to(threshold - reach_);
    const Interval most = generated_up_to(threshold + reach_);
    up_to = within(up_to, std::min(least.low, share.low), std::max(most.high, share.high));
    up_to.value = std::clamp(up_to.value, least.value, most.value);
  }
  const double value = 1 - up_to.value;
  return within({value, std::min(value, 1 - up_to.high), std::max(value, 1 - up_to.low)}, 0, 1);
}

}  // namespace ensgen::statistics
