#pragma once

#include <array>
#include <vector>

#include "experiment/folds.hpp"

namespace ensgen::experiment {

/// Sobol indices. Columns are the problem's outputs, then the case's quantities.
struct Sensitivity {
  static constexpr std::array names{"first", "first_low", "first_high",
                                    "total", "total_low", "total_high"};

  /// For each of those names, a row for each parameter. NaN where nothing varies.
  std::array<Matrix<double>, names.size()> indices;
  /// In standard deviations.
  std::vector<double> held_out_error;

  bool empty() const { return held_out_error.empty(); }
};

/// Computes them on the farm, from each fold's generator. The ranks must still have the frame.
Sensitivity compute_sensitivity(const FoldGenerators& generators);

Handlers sensitivity_handlers();

}  // namespace ensgen::experiment
