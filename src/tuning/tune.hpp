#pragma once

#include <span>
#include <string>
#include <vector>

#include "execution/solves.hpp"
#include "tuning/options.hpp"

namespace ensgen::tuning {

struct Tuning {
  execution::SolveSet dataset;
  /// A row for each trial, with the present values first.
  Matrix<double> values;
  std::vector<double> losses;
  /// The first, unless another is clearly better.
  std::size_t best = 0;
};

/// Searches for the hyperparameters with which a generator fits held-out solves best.
Tuning tune(const Options& options, execution::Executor& executor);

/// A trial's values as "generator.NAME.KEY=VALUE", sorted by key.
std::vector<std::string> settings_of(const Options& options, const GeneratorSpec& spec,
                                     std::span<const double> values);

inline execution::Demand demand(const Options& options) {
  return {options.size, options.size, options.size, options.size, options.size};
}

/// Roughly, on one core: for its trainings.
double forecast_seconds(const Options& options, const execution::Setup& setup);

}  // namespace ensgen::tuning
