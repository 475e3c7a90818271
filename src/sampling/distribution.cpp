#include "sampling/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace ensgen::sampling {

Distribution uniform(double min, double max) {
  return {.quantile = [=](double p) { return std::lerp(min, max, p); }, .lowest = min};
}

Distribution log_uniform(double min, double max) {
  const auto quantile = [=, low = std::log(min), high = std::log(max)](double p) {
    return std::clamp(std::exp(std::lerp(low, high, p)), min, max);
  };
  return {.quantile = quantile, .lowest = min};
}

Distribution read_distribution(Settings& table, const DistributionDefaults& defaults) {
  const bool logarithmic =
      table.choice("kind", defaults.kind, {"uniform", "log-uniform"}) == "log-uniform";
  const RealRange range = logarithmic ? positive : any_real;
  const double min = table.real("min", defaults.min, range);
  const double max = table.real("max", defaults.max, range);
  if (max <= min) table.refuse("max", std::format("must be above `min` ({}), not {}", min, max));
  return logarithmic ? log_uniform(min, max) : uniform(min, max);
}

}  // namespace ensgen::sampling
