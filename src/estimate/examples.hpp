#pragma once

#include <string>
#include <vector>

#include "estimate/control_variate.hpp"

namespace ensgen::estimate {

/// What a report shows of an estimate, beside its statistics.
struct Examples {
  /// A few whole solutions, and their held-out predictions unless there is no generator.
  Matrix<double> solved;
  Matrix<double> predicted;

  /// The scalars that get histograms: the quantities, or else the first named outputs.
  std::vector<std::string> scalars;
  // A column for each.
  Matrix<double> solved_scalars;
  Matrix<double> generated_scalars;
};

Examples examples_of(const ControlVariate& variate);

}  // namespace ensgen::estimate
