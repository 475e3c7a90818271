#pragma once

#include <utility>
#include <vector>

#include "estimate/control_variate.hpp"
#include "statistics/interval.hpp"

namespace ensgen::estimate {

using statistics::Intervals;

/// Of some outputs, with an entry for each.
struct Statistics {
  std::vector<double> mean;
  std::vector<double> mean_halfwidth;
  std::vector<double> deviation;
  std::vector<double> deviation_halfwidth;
  /// For each level.
  std::vector<Intervals> quantiles;
  /// For each threshold, the probability of a value above it.
  std::vector<Intervals> exceedances;

  statistics::Interval mean_at(std::size_t output) const;
  statistics::Interval deviation_at(std::size_t output) const;

  void append(const Statistics& more);
  /// Sets them to NaN.
  void clear_intervals();
};

/// Those of the model's outputs, and of each quantity.
std::pair<Statistics, std::vector<Statistics>> statistics_of(const ControlVariate& variate);

}  // namespace ensgen::estimate
