#include "statistics/cross_fit.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/format.hpp"
#include "statistics/moments.hpp"
#include "statistics/tails.hpp"

namespace ensgen::statistics {
namespace {

using Values = std::vector<double>;

TEST(CrossFit, TwoFoldsByHand) {
  // The replicates of the mean are 2 + 1 and 3 - 1, and those of the square 5 + 5 and 13 - 7.
  const Values solved{3, 3};
  const Values predicted{2, 4};
  const MeanAndSpread found =
      estimate_moments({solved, predicted}, Values{2, 3}, Values{1, 4}, Replicates(2, 0.5));
  EXPECT_DOUBLE_EQ(found.mean, 2.5);
  EXPECT_NEAR(found.mean_halfwidth, 1.2 * 0.5, 1e-12);  // The quartile of Cauchy's law is 1.
  EXPECT_DOUBLE_EQ(found.deviation, std::sqrt(8 - 2.5 * 2.5 + 0.25));
}

TEST(CrossFit, ANegativeEstimateOfTheVarianceGivesZeroWithAWidth) {
  const Values solved{0, 0};
  const Values predicted{5, -5};
  const MeanAndSpread found =
      estimate_moments({solved, predicted}, Values{5, -5}, Values{-1, -2}, Replicates(2, 0.95));
  EXPECT_EQ(found.deviation, 0);
  EXPECT_GT(found.deviation_halfwidth, 0);
}

TEST(OrderStatistics, AgreeWithSortingOnTiesAndOutliers) {
  OrderStatistics order;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Values values(1 + random() % 700);
    for (double& value : values) value = std::pow(static_cast<double>(random() % 50) - 9, seed % 9);
    order.assign(values);
    std::ranges::sort(values);
    for (std::size_t rank = 0; rank < values.size(); ++rank) ASSERT_EQ(order[rank], values[rank]);
  }
}

TEST(Tails, WithoutAGeneratorTheyAreOrderStatisticsWithBinomialBounds) {
  Values solved(100);
  std::ranges::iota(solved, 1);
  TailEstimator tails(100, 8, 0.95);
  tails.observe({solved, solved}, {});
  const Interval median = tails.quantile(0.5);
  EXPECT_EQ(std::tuple(median.value, median.low, median.high), std::tuple(50, 40, 61));
  EXPECT_EQ(tails.quantile(0.01).low, -INFINITY);
  const Interval never = tails.exceedance(100);
  EXPECT_EQ(never.value, 0);
  EXPECT_NEAR(never.high, 1 - std::pow(0.025, 0.01), 1e-12);
}

/// u = exp(p) for a standard normal p, and a generator that is wrong by a set amount.
class LogNormal : public ::testing::TestWithParam<std::tuple<std::size_t, double>> {
 protected:
  void draw(unsigned seed) {
    const double flaw = std::get<1>(GetParam());
    const auto generator = [&](double p) { return std::exp(p / 2) + flaw * (1 + std::sin(3 * p)); };
    std::mt19937 random(seed);
    std::normal_distribution normal;
    solved.clear();
    predicted.clear();
    generated.clear();
    while (solved.size() < std::get<0>(GetParam())) {
      const double p = normal(random);
      solved.push_back(std::exp(p / 2));
      predicted.push_back(generator(p));
    }
    for (std::size_t k = 0; k < most_folds; ++k) {
      Moments moments(1);
      while (moments.count() < 500) {
        moments.add(std::span(&generated.emplace_back(generator(normal(random))), 1));
      }
      means[k] = moments.mean()[0];
      variances[k] = std::pow(moments.standard_deviation()[0], 2);
    }
  }

  Values solved;
  Values predicted;
  Values generated;
  Values means = Values(most_folds);
  Values variances = Values(most_folds);
};

INSTANTIATE_TEST_SUITE_P(CrossFit, LogNormal,
                         ::testing::Combine(::testing::Values(32, 128),
                                            ::testing::Values(0, 1e-3, 0.05, 2)));

TEST_P(LogNormal, IntervalsCoverAndResultsAreInOrder) {
  constexpr unsigned seeds = 300;
  const double mean = std::exp(0.125);
  const double deviation = mean * std::sqrt(std::exp(0.25) - 1);
  const Values levels{0.05, 0.5, 0.95};
  const Values truths{std::exp(-1.6448536 / 2), 1, std::exp(1.6448536 / 2)};
  const Replicates replicates(most_folds, 0.95);
  TailEstimator tails(std::get<0>(GetParam()), most_folds, 0.95);

  std::map<std::string, unsigned> hits;
  const auto count = [&](const std::string& name, Interval found, double truth) {
    EXPECT_TRUE(found.low <= found.value && found.value <= found.high && found.low < found.high);
    hits[name] += found.low <= truth && truth <= found.high ? 1 : 0;
  };
  for (unsigned seed = 0; seed < seeds; ++seed) {
    draw(seed);
    const auto [m, dm, s, ds] = estimate_moments({solved, predicted}, means, variances, replicates);
    count("mean", {m, m - dm, m + dm}, mean);
    count("deviation", {s, s - ds, s + ds}, deviation);
    tails.observe({solved, predicted}, generated);
    Values quantiles;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const Interval probability = tails.exceedance(truths[i]);
      EXPECT_TRUE(0 <= probability.low && probability.high <= 1);
      count(formatted("probability {}", i), probability, 1 - levels[i]);
      count(formatted("quantile {}", i), tails.quantile(levels[i]), truths[i]);
      quantiles.push_back(tails.quantile(levels[i]).value);
      quantiles.push_back(tails.quantile(levels[i] + 1e-3).value);
    }
    EXPECT_TRUE(std::ranges::is_sorted(quantiles));
  }
  for (const auto& [name, covered] : hits) EXPECT_GE(covered, 0.9 * seeds) << name;
}

/// For exp(p / 2) with a normal p: the held-out predictions and each fold's mean, of a generator
/// that is exact up to its largest solve and flat beyond. Its residuals show nothing of that tail.
std::pair<Values, Values> flat_beyond(const Values& solved) {
  const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const std::size_t solves = solved.size();
  Values predicted(solves);
  Values means;
  for (std::size_t k = 0; k < most_folds; ++k) {
    double top = 0;
    for (std::size_t i = 0; i < solves; ++i)
      top = std::max(top, i % most_folds == k ? 0 : solved[i]);
    for (std::size_t i = k; i < solves; i += most_folds) predicted[i] = std::min(solved[i], top);
    means.push_back(std::exp(0.125) * below(2 * std::log(top) - 0.5) +
                    top * below(-2 * std::log(top)));
  }
  return {predicted, means};
}

TEST(CrossFit, TheAllowanceBeyondTheSolvesMendsAGeneratorThatOnlyInterpolates) {
  constexpr int seeds = 400;
  constexpr std::size_t solves = 64;
  const Replicates replicates(most_folds, 0.95);
  const double truth = std::exp(0.125);
  std::array<int, 2> hits{};
  Values halfwidths;
  for (int seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    Values solved(solves);
    for (double& value : solved) value = std::exp(normal(random) / 2);
    const auto [predicted, means] = flat_beyond(solved);
    for (const bool allows : {false, true}) {
      const auto found = estimate_moments({solved, predicted}, means, means, replicates, allows);
      hits.at(allows ? 1 : 0) += std::abs(found.mean - truth) <= found.mean_halfwidth ? 1 : 0;
      if (allows) halfwidths.push_back(found.mean_halfwidth);
    }
  }
  EXPECT_LT(hits[0], 0.85 * seeds);
  EXPECT_GT(hits[1], 0.92 * seeds);
  std::ranges::sort(halfwidths);
  const double monte_carlo = 1.96 * truth * std::sqrt((std::exp(0.25) - 1) / solves);
  EXPECT_LT(halfwidths[seeds / 2], monte_carlo);
  EXPECT_EQ(beyond_the_solves(Values{0, 0, 0, 4}, Values(4, 2.0)).mean, 0) << "an exact generator";
}

TEST(CrossFit, AGeneratorsErrorTurnsASobolIndex) {
  const Replicates replicates(2, 0.95);
  const auto [value, low, high] =
      sobol_index(std::vector{0.5, 0.5}, std::sin(std::numbers::pi / 12) / 1.2, replicates);
  EXPECT_NEAR(value, 0.5, 1e-12);
  EXPECT_NEAR(low, 0.25, 1e-12);
  EXPECT_NEAR(high, 0.75, 1e-12);
}

}  // namespace
}  // namespace ensgen::statistics
