#pragma once

#include <vector>

#include "estimate/control_variate.hpp"
#include "statistics/interval.hpp"

namespace ensgen::estimate {

/// Sobol indices, with an entry for each output and then each quantity. NaN where nothing varies.
struct Sensitivity {
  // For each parameter.
  std::vector<statistics::Intervals> first;
  std::vector<statistics::Intervals> total;
  /// In standard deviations.
  std::vector<double> held_out_error;

  bool empty() const { return held_out_error.empty(); }
};

/// From each fold's generator.
Sensitivity sobol_indices(const ControlVariate& variate);

}  // namespace ensgen::estimate
