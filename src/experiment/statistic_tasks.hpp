#pragma once

#include <vector>

#include "experiment/folds.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Each row has the mean and the standard deviation, each followed by its half-width. Then come
/// the value, low end and high end of each quantile, and of each exceedance probability.
struct Statistics {
  static constexpr std::size_t moment_columns = 4;

  Matrix<double> nodes;
  std::vector<std::vector<double>> quantities;
};

/// Computes them on the farm, a block of nodes to a task. The ranks lose the frame.
Statistics compute_statistics(const FoldGenerators& generators, const EstimateCase& wanted);

Handlers statistic_handlers();

}  // namespace ensgen::experiment
