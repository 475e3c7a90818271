#include "sampling/design.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ensgen::sampling {
namespace {

TEST(Distribution, QuantilesMatchClosedForms) {
  EXPECT_DOUBLE_EQ(uniform(2, 6).quantile(0.25), 3);
  EXPECT_NEAR(log_uniform(1e-3, 1).quantile(1.0 / 3), 1e-2, 1e-16);
}

TEST(Design, AnyStretchEqualsThatPartOfTheWhole) {
  for (const Design design : {Design::random, Design::sobol}) {
    const Matrix<double> whole = unit_points(design, Seed(3), 5, 0, 70);
    for (const std::size_t first : {0, 1, 2, 31, 64}) {
      const Matrix<double> part = unit_points(design, Seed(3), 5, first, 6);
      EXPECT_TRUE(std::ranges::equal(part.values(), whole.values().subspan(first * 5, 30)));
    }
  }
}

TEST(Design, ScrambledSobolPointsAreANet) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Matrix<double> points = unit_points(Design::sobol, Seed(seed), 2, 0, 256);
    for (int columns = 1; columns <= 256; columns *= 2) {
      const int rows = 256 / columns;
      std::set<std::pair<int, int>> boxes;
      for (std::size_t i = 0; i < 256; ++i)
        boxes.emplace(points(i, 0) * columns, points(i, 1) * rows);
      EXPECT_EQ(boxes.size(), 256U);
    }
  }
}

/// The RMS error, over seeds, of the integral of the product of 2x over three coordinates.
double integration_error(Design design, std::size_t count) {
  constexpr int seeds = 200;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Matrix<double> x = unit_points(design, Seed(seed), 3, 0, count);
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += 8 * x(i, 0) * x(i, 1) * x(i, 2);
    squares += std::pow(sum / static_cast<double>(count) - 1, 2);
  }
  return std::sqrt(squares / seeds);
}

TEST(Design, RandomPointsHaveMonteCarlosError) {
  const double expected = std::sqrt((std::pow(4.0 / 3, 3) - 1) / 1024);
  EXPECT_NEAR(integration_error(Design::random, 1024) / expected, 1, 0.15);
}

// A mere digital shift gives order 1; a nested scramble approaches 1.5.
TEST(Design, SobolErrorFallsFasterThanFirstOrder) {
  const double ratio =
      integration_error(Design::sobol, 64) / integration_error(Design::sobol, 4096);
  EXPECT_GT(std::log(ratio) / std::log(64.0), 1.2);
}

TEST(Design, EachCoordinateIsUniformOverSeedsEvenPastTheSobolTable) {
  constexpr int seeds = 100;
  for (const std::size_t column : {0, 3666, 3699}) {
    double sum = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      sum += unit_points(Design::sobol, Seed(seed), column + 1, 0, 1)(0, column);
    }
    EXPECT_NEAR(sum / seeds, 0.5, 4 / std::sqrt(12.0 * seeds));
  }
}

TEST(Design, EveryDoublingOfALatinHypercubeIsOneAndItsAxesAreIndependent) {
  for (const std::size_t count : {1, 2, 16, 1024}) {
    const Matrix<double> points = unit_points(Design::latin_hypercube, Seed(3), 5, 0, count);
    for (std::size_t j = 0; j < points.columns(); ++j) {
      std::vector<double> column = points.column(j);
      std::ranges::sort(column);
      for (std::size_t i = 0; i < count; ++i) {
        ASSERT_EQ(static_cast<std::size_t>(column[i] * static_cast<double>(count)), i);
      }
    }
  }
  // For independent orders, the variance of this sum is n / 144.
  double squares = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Matrix<double> points = unit_points(Design::latin_hypercube, Seed(seed), 2, 0, 144);
    double sum = 0;
    for (std::size_t i = 0; i < 144; ++i) sum += (points(i, 0) - 0.5) * (points(i, 1) - 0.5);
    squares += sum * sum;
  }
  EXPECT_NEAR(squares / 500, 1, 0.25);
}

TEST(Design, AShuffleHoldsEachNumberOnce) {
  for (const std::size_t count : {1, 8, 9, 1000}) {
    std::set<std::size_t> seen;
    for (std::size_t i = 0; i < count; ++i) seen.insert(permuted(i, count, Seed(count)));
    EXPECT_EQ(seen.size(), count);
    EXPECT_EQ(*seen.rbegin(), count - 1);
  }
}

}  // namespace
}  // namespace ensgen::sampling
