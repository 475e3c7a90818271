#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tuning/functions.hpp"

namespace ensgen::tuning {
namespace {

TEST(Range, IntegersGetEqualSharesAndLogarithmsEqualRatios) {
  std::map<double, int> counts;
  for (int i = 0; i < 300; ++i) ++counts[Range{2, 4, false, true}.value((i + 0.5) / 300)];
  EXPECT_EQ(counts, (std::map<double, int>{{2, 100}, {3, 100}, {4, 100}}));
  const Range rates{1e-4, 1e-2, true};
  EXPECT_NEAR(rates.value(0.5), 1e-3, 1e-17);
  EXPECT_NEAR(rates.unit(1e-3), 0.5, 1e-15);
}

TEST(Search, AGridIsWholeAndWithinTheTrials) {
  Search search(Method::grid, {{1, 2, false, true}, {0, 1}, {5, 5}}, 11, Seed(1));
  const Matrix<double> points = search.ask(99);
  std::set<std::vector<double>> distinct;
  for (std::size_t i = 0; i < points.rows(); ++i)
    distinct.emplace(points.row(i).begin(), points.row(i).end());
  EXPECT_EQ(points.rows(), 10);
  EXPECT_EQ(distinct.size(), 10);
  EXPECT_EQ(search.ask(1).rows(), 0);
}

TEST(Search, TheBayesianOneFindsPublishedMinimaAndRepeats) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const double regret = regret_of(branin(), Method::bayesian, 48, Seed(seed));
    EXPECT_TRUE(regret >= 0 && regret < 0.01) << regret;
    EXPECT_LT(regret_of(hartmann(), Method::bayesian, 60, Seed(seed)),
              regret_of(hartmann(), Method::random, 60, Seed(seed)));
  }
  EXPECT_EQ(regret_of(branin(), Method::bayesian, 16, Seed(9)),
            regret_of(branin(), Method::bayesian, 16, Seed(9)));
  EXPECT_NEAR(
      hartmann().regret(std::array{0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573}), 0,
      1e-5);
}

TEST(Search, ItGoesOnPastFailuresAndPlateaus) {
  const Function cliff{{{1, 64, true, true}, {0, 1}}, [](std::span<const double> x) {
                         return x[1] > 0.6 ? NAN
                                           : std::abs(x[0] - 11) / 10 + std::pow(x[1] - 0.3, 2);
                       }};
  EXPECT_LT(regret_of(cliff, Method::bayesian, 48, Seed(1)), 0.15);
  for (const double level : {1.0, double{INFINITY}}) {
    const Function flat{{{0, 1}}, [=](std::span<const double>) { return level; }};
    EXPECT_EQ(regret_of(flat, Method::bayesian, 16, Seed(1)), level);
  }
}

}  // namespace
}  // namespace ensgen::tuning
