#include <gtest/gtest.h>

#include <set>

#include "core/error.hpp"
#include "core/record.hpp"
#include "core/seed.hpp"
#include "core/text.hpp"

namespace ensgen {
namespace {

Record one_of_each() {
  return {{"text", std::string("a\0b", 3)},
          {"integer", std::int64_t{-7}},
          {"real", 0.1},
          {"vector", std::vector{1.0, -2.0}},
          {"empty", std::vector<double>{}},
          {"group/doubles", Matrix<double>(2, 1, {3, 4})},
          {"group/floats", Matrix<float>(1, 2, {5, 6})}};
}

TEST(Record, SurvivesEncoding) { EXPECT_EQ(decode(encode(one_of_each())), one_of_each()); }

TEST(Record, EveryTruncationIsDetected) {
  const Bytes bytes = encode(one_of_each());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decode(bytes.substr(0, size)), std::runtime_error) << size;
  }
}

TEST(Record, NestingIsUndoneBySubrecord) {
  Record outer{{"inner-not", 1.0}};
  nest(outer, "inner", one_of_each());
  EXPECT_EQ(subrecord(outer, "inner"), one_of_each());
}

TEST(Record, AMissingOrMistypedFieldThrows) {
  EXPECT_THROW(field<double>(one_of_each(), "absent"), std::runtime_error);
  EXPECT_THROW(field<double>(one_of_each(), "integer"), std::runtime_error);
}

TEST(Seed, StartsAsPublishedSplitMix64Does) {
  EXPECT_EQ(Seed(0).bits(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(Seed(1234567).bits(), 6457827717110365317U);
}

TEST(Seed, DifferentPathsGiveDifferentStreams) {
  std::set<std::uint64_t> seen;
  for (std::uint64_t root = 0; root < 30; ++root) {
    for (std::uint64_t i = 0; i < 30; ++i) {
      for (std::uint64_t j = 0; j < 30; ++j) seen.insert(Seed(root).child(i).child(j).bits());
    }
  }
  EXPECT_EQ(seen.size(), 27'000U);
  EXPECT_NE(Seed(1).child("ab").child("c").bits(), Seed(1).child("a").child("bc").bits());
}

TEST(Seed, UnitIntervalIsOpen) {
  EXPECT_GT(unit_interval(0), 0);
  EXPECT_LT(unit_interval(UINT64_MAX), 1);
}

TEST(Text, SuggestsOnlyNearNames) {
  const std::vector<std::string> keys{"sizes", "datasets", "learning_rate"};
  EXPECT_EQ(closest("szies", keys), "sizes");
  EXPECT_EQ(closest("Learning-Rat", keys), "learning_rate");
  EXPECT_EQ(closest("colour", keys), "");
}

TEST(Narrow, ThrowsRatherThanWraps) {
  EXPECT_EQ(narrow<int>(std::size_t{5}), 5);
  EXPECT_THROW(narrow<int>(std::size_t{1} << 31U), std::overflow_error);
  EXPECT_THROW(narrow<std::size_t>(-1), std::overflow_error);
}

}  // namespace
}  // namespace ensgen
