#include "statistics/moments.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <utility>

namespace ensgen::statistics {
namespace {

TEST(Moments, SmallSampleOnALargeOffset) {
  Moments moments(1);
  for (const double value : {4.0, 7.0, 13.0, 16.0}) moments.add(std::vector{1e9 + value});
  EXPECT_DOUBLE_EQ(moments.mean()[0], 1e9 + 10);
  EXPECT_DOUBLE_EQ(moments.standard_deviation()[0], std::sqrt(30.0));
}

TEST(Moments, AConstantHasExactlyNoSpread) {
  Moments moments(1);
  for (int i = 0; i < 100; ++i) moments.add(std::vector{0.1});
  EXPECT_EQ(moments.mean()[0], 0.1);
  EXPECT_EQ(moments.standard_deviation()[0], 0);
}

TEST(Moments, AnyCutMergesToTheTwoPassResult) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<double> values(2 + random() % 200);
    for (double& value : values) value = std::lognormal_distribution()(random);

    Moments whole(1);
    Moments part(1);
    double mean = 0;
    for (const double value : values) {
      if (random() % 4 == 0) whole.merge(Moments(std::exchange(part, Moments(1)).save()));
      part.add(std::vector{value});
      mean += value / static_cast<double>(values.size());
    }
    whole.merge(part);

    double variance = 0;
    for (const double value : values) {
      variance += std::pow(value - mean, 2) / static_cast<double>(values.size() - 1);
    }
    EXPECT_EQ(whole.count(), values.size());
    EXPECT_NEAR(whole.mean()[0], mean, 1e-13);
    EXPECT_NEAR(whole.standard_deviation()[0], std::sqrt(variance), 1e-13);
  }
}

TEST(Rms, ByHand) {
  EXPECT_DOUBLE_EQ(rms(std::vector{1.0, 7.0}), 5);
  EXPECT_DOUBLE_EQ(rms_distance(std::vector{2.0, 8.0}, std::vector{1.0, 1.0}), 5);
}

}  // namespace
}  // namespace ensgen::statistics
