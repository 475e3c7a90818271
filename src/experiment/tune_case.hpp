#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "neural/options.hpp"
#include "tuning/search.hpp"

namespace ensgen::experiment {

struct TuneCase {
  std::string generator;
  tuning::Method method = tuning::Method::bayesian;
  std::size_t trials = 0;
  /// Trials that are chosen together, and so can run side by side.
  std::size_t parallel = 0;
  std::size_t size = 0;
  std::size_t folds = 0;
  bool by_validation_loss = false;
  /// The generator's key for each range. "hidden" comes once for each layer.
  std::vector<std::string> keys;
  std::vector<tuning::Range> ranges;
  /// The case's own value for each range.
  std::vector<double> start;

  /// The overrides that give the generator these values.
  std::vector<std::string> overrides(std::span<const double> values) const;
};

/// `networks` has the options of every generator that can be tuned. `rows` is 0 without snapshots.
TuneCase read_tune(Settings& table, const std::map<std::string, neural::Options>& networks,
                   std::size_t rows);

}  // namespace ensgen::experiment
