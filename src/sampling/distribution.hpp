#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"

namespace ensgen::sampling {

/// A law on the real line.
struct Distribution {
  std::function<double(double probability)> quantile;
  /// Of a draw up to this value.
  std::function<double(double value)> probability;
  /// A rising function of a draw, with mean 0 and variance 1, on the scale that suits the law.
  std::function<double(double value)> standardised;
  /// No draw lies below this.
  double lowest = 0;

  // For a law that is given by samples. Those from one source are drawn a whole row at a time.
  std::shared_ptr<const std::vector<double>> samples;
  std::string source;
};

Distribution uniform(double min, double max);
Distribution log_uniform(double min, double max);
Distribution standard_normal();

/// There is at least one sample.
Distribution empirical(std::vector<double> samples, std::string source);

/// The one value of a table of the kind "constant", or of a uniform or normal law without width.
std::optional<double> read_constant(Settings& table);

struct DistributionDefaults {
  std::optional<std::string> kind;
  std::optional<double> min;
  std::optional<double> max;
};

/// Reads a table such as `{ kind = "log-uniform", min = 1e-3, max = 1 }`. For the kind "samples",
/// it gives only the `source`: the name of their file. The default ends are for uniform laws.
Distribution read_distribution(Settings& table, const DistributionDefaults& defaults = {});

}  // namespace ensgen::sampling
