#include "statistics/repeatability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <boost/math/distributions/students_t.hpp>

namespace ensgen::statistics {
namespace {

constexpr std::size_t most_repeats = 8;

double largest_size(std::span<const double> values) {
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

}  // namespace

Repeatability::Repeatability(const Matrix<double>& solves, bool is_field,
                             std::optional<double> noise)
    : is_stated_(noise.has_value()), repeats_(solves.columns()) {
  // Far below any half-width, and above what the order of a parallel sum can change.
  constexpr double of_range = 1e-6;
  constexpr double of_size = 1e-9;
  const double field_size = is_field ? largest_size(solves.values()) : 0;
  for (std::size_t j = 0; j < solves.columns(); ++j) {
    const std::vector<double> column = solves.column(j);
    const auto [low, high] = std::ranges::minmax(column);
    const double size = std::max(field_size, largest_size(column));
    rounding_.push_back(of_range * (high - low) + of_size * size);
    allowed_.push_back(rounding_.back() + noise.value_or(0) * size);
  }
}

void Repeatability::allow(std::span<const double> differences) {
  if (!is_stated_)
    std::ranges::transform(allowed_, differences, allowed_.begin(), std::ranges::max);
}

/// The rejection threshold, in standard deviations of the noise. It falsely rejects about one
/// unchanged solver in 10,000.
double Repeatability::limit() const {
  if (repeats() < most_repeats) return 3;
  const boost::math::students_t law(most_repeats - 1);
  return quantile(complement(law, 0.5e-4 / to_real(allowed_.size()))) *
         std::sqrt(1 + 1.0 / most_repeats);
}

Repeatability::Finding Repeatability::add(std::span<const double> saved,
                                          std::span<const double> repeat) {
  repeats_.add(repeat);
  const std::vector<double> noise =
      repeats() > 1 ? repeats_.standard_deviation() : std::vector<double>(saved.size());
  const double deviations = limit();
  bool is_noisy = false;
  Finding found{Verdict::same, 0};
  double worst = 1;
  for (std::size_t j = 0; j < saved.size(); ++j) {
    is_noisy |= noise[j] > rounding_[j];
    const double excess =
        std::abs(saved[j] - repeats_.mean()[j]) / (allowed_[j] + deviations * noise[j]);
    if (excess > worst) std::tie(worst, found) = std::pair(excess, Finding{Verdict::changed, j});
  }
  const bool needs_more = repeats() == 1 ? !is_stated_ : is_noisy && repeats() < most_repeats;
  if (found.verdict == Verdict::changed && needs_more) found.verdict = Verdict::undecided;
  return found;
}

std::vector<double> Repeatability::allowance() const {
  std::vector<double> differences = repeats_.standard_deviation();
  const double factor = std::max(6.0, limit());
  for (std::size_t j = 0; j < differences.size(); ++j)
    differences[j] = std::max(allowed_[j], factor * differences[j]);
  return differences;
}

std::vector<std::size_t> by_distinctness(const Matrix<double>& solves) {
  std::vector<std::size_t> distinct(solves.rows());
  for (std::size_t j = 0; j < solves.columns(); ++j) {
    const std::vector<double> column = solves.column(j);
    for (std::size_t i = 0; i < column.size(); ++i)
      distinct[i] += column[i] != 0 && std::ranges::count(column, column[i]) == 1 ? 1 : 0;
  }
  std::vector<std::size_t> order(solves.rows());
  std::ranges::iota(order | std::views::reverse, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return distinct[i]; });
  return order;
}

}  // namespace ensgen::statistics
