#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace ensgen::statistics {

/// An estimate with its confidence interval.
struct Interval {
  double value;
  double low;
  double high;
};

/// Of one statistic at many outputs.
struct Intervals {
  std::vector<double> value;
  std::vector<double> low;
  std::vector<double> high;

  Interval operator[](std::size_t i) const { return {value[i], low[i], high[i]}; }

  void push_back(const Interval& next) {
    value.push_back(next.value);
    low.push_back(next.low);
    high.push_back(next.high);
  }

  void append(const Intervals& more) {
    for (std::size_t i = 0; i < more.value.size(); ++i) push_back(more[i]);
  }

  /// Sets them to NaN.
  void clear_ends() {
    std::ranges::fill(low, NAN);
    std::ranges::fill(high, NAN);
  }
};

}  // namespace ensgen::statistics
