#include "statistics/repeatability.hpp"

#include <gmock/gmock.h>

#include <random>

namespace ensgen::statistics {
namespace {

using enum Repeatability::Verdict;

struct Trial {
  Repeatability::Verdict verdict;
  std::size_t repeats;
};

/// Outputs near 10, with this noise, of which the last has shifted since they were saved.
Trial trial(unsigned seed, std::size_t outputs, double noise, double shift,
            std::optional<double> stated = std::nullopt) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  const auto solve = [&](double level) {
    std::vector<double> values(outputs);
    for (double& value : values) value = level + noise * normal(random);
    return values;
  };
  Matrix<double> saved(2, outputs);
  saved.set_row(0, solve(10));
  saved.set_row(1, solve(9));
  Repeatability test(saved, false, stated);
  while (true) {
    std::vector<double> repeat = solve(10);
    repeat.back() += shift;
    const auto [verdict, output] = test.add(saved.row(0), repeat);
    if (verdict != undecided) return {verdict, test.repeats()};
  }
}

TEST(Repeatability, OneRepeatPassesRoundingOrStatedNoiseAndTwoShowASmallChange) {
  EXPECT_THAT(trial(1, 3, 1e-9, 0), ::testing::FieldsAre(same, 1));
  EXPECT_THAT(trial(1, 3, 0.01, 0, 0.01), ::testing::FieldsAre(same, 1));
  EXPECT_THAT(trial(1, 3, 0.01, 0.2, 0.01), ::testing::FieldsAre(changed, 1));
  EXPECT_THAT(trial(1, 3, 0, 1e-5), ::testing::FieldsAre(changed, 2));
}

TEST(Repeatability, MeasuredNoisePassesAndAChangeWellAboveItDoesNot) {
  int wronged = 0;
  int missed = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const std::size_t outputs = seed % 10 == 0 ? 200 : 1 + seed % 4;
    wronged += trial(seed, outputs, 0.01, 0).verdict == changed ? 1 : 0;
    missed += trial(seed, outputs, 0.01, 0.4).verdict == same ? 1 : 0;
  }
  EXPECT_LE(wronged, 1);
  EXPECT_LE(missed, 1);
}

TEST(Repeatability, TheRepeatedSolveIsNeitherZeroNorClipped) {
  EXPECT_EQ(by_distinctness({5, 1, {0, 7, 7, 3, 4}}).back(), 3U);
}

}  // namespace
}  // namespace ensgen::statistics
