#include "statistics/cross_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <boost/math/distributions/students_t.hpp>

#include "core/ranges.hpp"

namespace ensgen::statistics {
namespace {

/// Student's t is for independent, normal replicates whose number was fixed beforehand. Skewed
/// residuals, generators that share solves and stopping at a tolerance each cost some coverage:
/// down to 91% for a nominal 95%. This wins it back.
constexpr double margin = 1.2;

double average(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / to_real(values.size());
}

double squared_standard_error(std::span<const double> values) {
  const double mean = average(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum / to_real(values.size() * (values.size() - 1));
}

}  // namespace

Replicates::Replicates(std::size_t count, double confidence)
    : factor_(margin *
              quantile(boost::math::students_t(to_real(count - 1)), (1 + confidence) / 2)) {}

double Replicates::halfwidth(std::span<const double> replicates) const {
  return factor_ * std::sqrt(squared_standard_error(replicates));
}

/// Johnson's correction of the t statistic has this form. It is taken several times over, because
/// a sample shows only part of its law's skew.
double Replicates::allowance(std::span<const double> residuals) const {
  const double mean = average(residuals);
  double largest = 0;
  for (const double residual : residuals) largest = std::max(largest, std::abs(residual - mean));
  if (!std::isnormal(largest)) return 0;
  double squares = 0;
  double cubes = 0;
  for (const double residual : residuals) {
    const double scaled = (residual - mean) * (1 / largest);
    squares += scaled * scaled;
    cubes += scaled * scaled * scaled;
  }
  return 0.4 * factor_ * factor_ * largest * std::abs(cubes) / squares / to_real(residuals.size());
}

/// The solve furthest from the mean gives the scale. A generator whose residuals are next to
/// nothing has found the function itself, and is trusted.
Unseen beyond_the_solves(std::span<const double> solved, std::span<const double> residuals) {
  const double mean = average(solved);
  const auto [low, high] = std::ranges::minmax(solved);
  const double reach = std::max(high - mean, mean - low);
  const double spread = squared_standard_error(solved);
  if (spread <= 0) return {};
  const double doubt = std::min(1.0, 1e5 * std::sqrt(squared_standard_error(residuals) / spread));
  const double share = doubt / to_real(solved.size());
  return {.mean = 0.7 * share * reach, .variance = 4 * share * reach * reach};
}

double mean_allowance(std::span<const double> solved, std::span<const double> residuals,
                      const Replicates& replicates, bool extrapolates) {
  return replicates.allowance(residuals) +
         (extrapolates ? beyond_the_solves(solved, residuals).mean : 0);
}

MeanAndSpread estimate_moments(const HeldOut& held_out, std::span<const double> means,
                               std::span<const double> variances, const Replicates& replicates,
                               bool extrapolates) {
  const auto [solved, predicted] = held_out;
  const std::size_t folds = means.size();
  // Values are measured from one of them, so that a large offset costs no digits.
  const double centre = solved.front();
  std::array<double, 2 * most_folds> storage{};
  const std::span<double> first = std::span(storage).first(folds);
  const std::span<double> second = std::span(storage).last(folds);
  for (std::size_t k = 0; k < folds; ++k) {
    double count = 0;
    for (std::size_t i = k; i < solved.size(); i += folds) {
      const double residual = solved[i] - predicted[i];
      first[k] += residual;
      second[k] += residual * ((solved[i] - centre) + (predicted[i] - centre));
      ++count;
    }
    const double generated = means[k] - centre;
    first[k] = generated + first[k] / count;
    second[k] = variances[k] + generated * generated + second[k] / count;
  }

  // The square of an estimated mean is too large by that estimate's variance.
  const double mean = average(first);
  const double variance = average(second) - mean * mean + squared_standard_error(first);
  for (std::size_t k = 0; k < folds; ++k) second[k] -= 2 * mean * first[k];
  std::vector<double> residuals(solved.size());
  std::ranges::transform(solved, predicted, residuals.begin(), std::minus());
  const double unseen = extrapolates ? beyond_the_solves(solved, residuals).variance : 0;
  const double mean_halfwidth =
      replicates.halfwidth(first) + mean_allowance(solved, residuals, replicates, extrapolates);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] *= (solved[i] - centre - mean) + (predicted[i] - centre - mean);
  }
  const double width = replicates.halfwidth(second) + replicates.allowance(residuals) + unseen;
  const auto root = [](double square) { return std::sqrt(std::max(square, 0.0)); };
  const double deviation = root(variance);
  return {.mean = centre + mean,
          .mean_halfwidth = mean_halfwidth,
          .deviation = deviation,
          .deviation_halfwidth = std::max(root(std::max(variance, 0.0) + width) - deviation,
                                          deviation - root(variance - width))};
}

/// An index is sin² of the angle between the centred output and a subspace. A generator's error
/// turns that output by at most the angle whose sine it is, and scatter shows none of that bias.
Interval sobol_index(std::span<const double> by_fold, double error, const Replicates& replicates) {
  if (std::isnan(error)) return {NAN, NAN, NAN};
  static constexpr double right_angle = std::numbers::pi / 2;
  const double turn = std::asin(std::min(margin * error, 1.0));
  const auto turned = [](double index, double by) {
    const double angle = std::asin(std::sqrt(std::clamp(index, 0.0, 1.0))) + by;
    return std::pow(std::sin(std::clamp(angle, 0.0, right_angle)), 2);
  };
  const double index = average(by_fold);
  const double halfwidth = replicates.halfwidth(by_fold);
  return {turned(index, 0), turned(index - halfwidth, -turn), turned(index + halfwidth, turn)};
}

}  // namespace ensgen::statistics
