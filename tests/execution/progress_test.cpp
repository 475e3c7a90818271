#include "execution/progress.hpp"

#include <gtest/gtest.h>

namespace ensgen::execution {
namespace {

TEST(Progress, EachStageIsCorrectedByItsOwnPace) {
  // Two ranks have worked for 10 s. Left: 2 units at 8 s, 6 at 1 s, and 3 at the average, 10/3 s.
  const std::vector<Stage> stages{{.work = 4, .work_done = 2, .seconds = 16},
                                  {.work = 10, .work_done = 4, .seconds = 4},
                                  {.work = 3}};
  EXPECT_DOUBLE_EQ(seconds_left(stages, 10).value_or(0), (16 + 6 + 10) / 2.0);
}

TEST(Progress, NothingIsPredictedBeforeAMeasurement) {
  EXPECT_FALSE(seconds_left({{.work = 3}}, 1));
}

TEST(Progress, Durations) {
  EXPECT_EQ(duration_text(2.34), "2.3 s");
  EXPECT_EQ(duration_text(185), "3 min 05 s");
  EXPECT_EQ(duration_text(7500), "2 h 05 min");
}

}  // namespace
}  // namespace ensgen::execution
