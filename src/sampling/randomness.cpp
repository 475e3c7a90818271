#include "sampling/randomness.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "algebra/dense.hpp"
#include "core/format.hpp"

namespace ensgen::sampling {
namespace {

/// `level` is each test's significance level: its chance of rejecting a truly random column.
std::optional<std::string> doubt_about_column(std::vector<double> uniforms, double level) {
  std::ranges::sort(uniforms);
  const auto count = to_real(uniforms.size());
  // A few may have been rounded to an end.
  if (const auto outside =
          std::ranges::count_if(uniforms, [](double p) { return p * (1 - p) <= 0; });
      to_real(outside) > 2 + count / 50) {
    return formatted("is at or beyond the ends of its distribution in {} rows", outside);
  }
  if (const std::size_t values = std::set(uniforms.begin(), uniforms.end()).size();
      values < 50 && 2 * values <= uniforms.size()) {
    return formatted("takes only {} values, as in a sweep", values);
  }
  // Kolmogorov and Smirnov's distance, with Massart's bound.
  double distance = 0;
  for (double rank = 0; const double p : uniforms) {
    distance = std::max({distance, p - rank / count, (rank + 1) / count - p});
    ++rank;
  }
  if (2 * std::exp(-2 * count * distance * distance) < level) {
    return formatted("departs from its distribution by {:.0f}% of the probability", 100 * distance);
  }
  const double unseen = std::max(uniforms.front(), 1 - uniforms.back());
  if (2 * std::pow(1 - unseen, count) < level) {
    return formatted("never reaches the outer {:.2g}% of its distribution", 100 * unseen);
  }
  return std::nullopt;
}

using Pair = std::pair<std::size_t, std::size_t>;

/// The pair of columns whose values, or whose distances from the middle, go together most, and the
/// sum of their scores' products.
std::pair<double, Pair> closest_pair(const Matrix<double>& uniforms) {
  const std::size_t size = uniforms.columns();
  Matrix<double> folded = uniforms;
  for (double& p : folded.values()) p = std::abs(2 * p - 1);
  Matrix<double> scores = beside(uniforms, folded);
  for (double& p : scores.values()) p = (p - 0.5) * std::sqrt(12);
  const Matrix<double> products = algebra::gram(algebra::transposed(scores));
  std::pair<double, Pair> closest;
  for (std::size_t i = 0; i < 2 * size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (j + size != i)
        closest = std::max(closest, {std::abs(products(i, j)), {j % size, i % size}});
    }
  }
  return closest;
}

/// Whether most pairs of columns fill their four quadrants as evenly as Sobol points do, which
/// neither random points nor a Latin hypercube does.
bool is_digital_net(Matrix<double> uniforms) {
  for (double& p : uniforms.values()) p = p < 0.5 ? -1 : 1;
  const Matrix<double> products = algebra::gram(algebra::transposed(uniforms));
  const auto is_even = [](double excess) { return std::abs(excess) <= 4; };
  const std::size_t size = uniforms.columns();
  return 3 * static_cast<std::size_t>(std::ranges::count_if(products.values(), is_even)) >
         2 * size * (size - 1);
}

/// A pair of columns that fails a test of independence. A small Sobol set in many dimensions always
/// has some dependent pairs, so rows that form a digital net are allowed as much dependence as
/// scrambled Sobol sets of their size show.
std::optional<Pair> dependent_pair(const Matrix<double>& uniforms, double level) {
  const std::size_t size = uniforms.columns();
  const auto [closeness, pair] = closest_pair(uniforms);
  const double spread = std::sqrt(to_real(uniforms.rows()));
  if (closeness <= -standard_normal().quantile(level / 4 / to_real(size * size)) * spread)
    return std::nullopt;
  constexpr std::uint64_t scrambles = 16;
  for (std::uint64_t k = 0; k < scrambles && (k > 0 || is_digital_net(uniforms)); ++k) {
    const Matrix<double> net = unit_points(Design::sobol, Seed(k), size, 0, uniforms.rows());
    if (closeness < closest_pair(net).first + spread) return std::nullopt;
  }
  return pair;
}

/// The rows that agree with another in these columns, and the pairs of such rows.
struct Ties {
  double rows = 0;
  double pairs = 0;
};

Ties ties_in(const Matrix<double>& rows, Pair columns) {
  std::map<std::pair<double, double>, double> counts;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    ++counts[{rows(i, columns.first), rows(i, columns.second)}];
  Ties ties;
  for (const auto& [values, count] : counts) {
    if (count > 1) ties = {ties.rows + count, ties.pairs + count * (count - 1) / 2};
  }
  return ties;
}

/// The chance that a draw rounds to this value, at as many digits as it has.
double chance_of(double value, const Distribution& law) {
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  const auto digits = std::count_if(text.cbegin(), std::find(text.cbegin(), end, 'e'), ::isdigit);
  const double step = std::abs(value) * std::pow(10.0, to_real(1 - digits));
  return law.probability(value + step / 2) - law.probability(value - step / 2);
}

/// Designs for sensitivity, such as Saltelli's and Morris's, build rows from each other's values.
/// Rounding repeats values too, but in each column apart, and only values of few digits.
std::optional<std::string> doubt_about_repeats(const Matrix<double>& rows, const Inputs& inputs) {
  const auto count = to_real(rows.rows());
  const std::size_t size = inputs.size();
  std::vector<Ties> alone(size);
  for (std::size_t j = 0; j < size; ++j) alone[j] = ties_in(rows, {j, j});
  for (std::size_t j = 0; size > 1 && j < size; ++j) {
    const std::size_t k = (j + 1) % size;
    if (10 * std::min(alone[j].rows, alone[k].rows) < count) continue;
    const Ties both = ties_in(rows, {j, k});
    // Correlated columns tie together more often than independent ones, hence the wide margin.
    const double by_chance = alone[j].pairs * alone[k].pairs / (count * (count - 1) / 2);
    if (10 * both.rows >= count && both.pairs > 3 + 4 * by_chance + 4 * std::sqrt(by_chance)) {
      return formatted("{} of the {} rows repeat another's `{}` and `{}`, as in Saltelli's design",
                       both.rows, count, inputs.names()[j], inputs.names()[k]);
    }
  }
  for (std::size_t j = 0; j < size; ++j) {
    if (2 * alone[j].rows < count) continue;
    double by_chance = 0;
    for (const double value : rows.column(j))
      by_chance += (count - 1) / 2 * chance_of(value, inputs.laws()[j]);
    if (alone[j].pairs > 3 + 10 * by_chance) {
      return formatted("{} of the {} rows repeat another's `{}`, as in Saltelli's design",
                       alone[j].rows, count, inputs.names()[j]);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> doubt_about(const Matrix<double>& rows, const Inputs& inputs) {
  constexpr double level = 0.002 / 3;
  if (inputs.size() == 0) return std::nullopt;
  const Matrix<double> uniforms = inputs.uniform_points(rows);
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (const auto why = doubt_about_column(uniforms.column(j), level / to_real(inputs.size()))) {
      return formatted("`{}` {}", inputs.names()[j], *why);
    }
  }
  if (auto why = doubt_about_repeats(rows, inputs)) return why;
  if (const auto pair = dependent_pair(uniforms, level)) {
    return formatted("`{}` and `{}` are not related as the case says", inputs.names()[pair->first],
                     inputs.names()[pair->second]);
  }
  return std::nullopt;
}

}  // namespace ensgen::sampling
