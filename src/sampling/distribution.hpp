#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/settings.hpp"

namespace ensgen::sampling {

/// A law on the real line, given by its quantile function.
struct Distribution {
  std::function<double(double probability)> quantile;
  /// A rising function of a draw, with mean 0 and variance 1, on the scale that suits the law.
  std::function<double(double value)> standardised;
  /// No draw lies below this.
  double lowest = 0;
};

Distribution uniform(double min, double max);
Distribution log_uniform(double min, double max);
Distribution standard_normal();

struct DistributionDefaults {
  std::optional<std::string> kind;
  std::optional<double> min;
  std::optional<double> max;
};

/// Reads a table such as `{ kind = "log-uniform", min = 1e-3, max = 1 }`.
Distribution read_distribution(Settings& table, const DistributionDefaults& defaults = {});

}  // namespace ensgen::sampling
