#include "farm/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace ensgen::farm {
namespace {

TEST(Schedule, LongestFirstCountingWhatAJobHoldsUp) {
  Schedule schedule(2);
  schedule.add({.seconds = 2});
  schedule.add({.seconds = 5});
  schedule.add({.count = 0, .seconds = 9});
  schedule.add({.seconds = 1, .holds_up = 5});
  std::vector<double> order;
  while (!schedule.empty()) order.push_back(schedule.take().ticket->job.seconds);
  EXPECT_EQ(order, (std::vector{1.0, 5.0, 2.0}));
}

std::vector<std::size_t> batch_sizes(std::size_t tasks, double seconds_each) {
  Schedule schedule(4);
  schedule.add({.count = tasks});
  std::vector<std::size_t> sizes;
  std::size_t next = 0;
  while (!schedule.empty()) {
    const Batch batch = schedule.take();
    EXPECT_EQ(batch.first, next);
    next += batch.count;
    sizes.push_back(batch.count);
    Schedule::observe(batch, seconds_each * static_cast<double>(batch.count));
  }
  EXPECT_EQ(next, tasks);
  return sizes;
}

TEST(Schedule, BatchesOfQuickTasksGrowAndThenShrink) {
  const std::vector<std::size_t> sizes = batch_sizes(100'000, 1.0 / 1024);
  EXPECT_EQ(sizes.front(), 1U);
  EXPECT_EQ(std::ranges::max(sizes), 102U);
  EXPECT_EQ(sizes.back(), 1U);
}

TEST(Schedule, SlowTasksGoSingly) { EXPECT_EQ(batch_sizes(100, 3).size(), 100U); }

}  // namespace
}  // namespace ensgen::farm
