#include "sampling/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include <boost/math/distributions/normal.hpp>

namespace ensgen::sampling {

Distribution uniform(double min, double max) {
  return {.quantile = [=](double p) { return std::lerp(min, max, p); },
          .standardised = [=](double x) { return ((x - min) / (max - min) - 0.5) * std::sqrt(12); },
          .lowest = min};
}

Distribution log_uniform(double min, double max) {
  const double low = std::log(min);
  const double high = std::log(max);
  const auto quantile = [=](double p) {
    return std::clamp(std::exp(std::lerp(low, high, p)), min, max);
  };
  const auto standardised = [of_logarithm = uniform(low, high).standardised](double x) {
    return of_logarithm(std::log(x));
  };
  return {.quantile = quantile, .standardised = standardised, .lowest = min};
}

Distribution standard_normal() {
  namespace policies = boost::math::policies;
  using Normal =
      boost::math::normal_distribution<double, policies::policy<policies::promote_double<false>>>;
  return {.quantile = [](double p) { return quantile(Normal(), p); },
          .standardised = std::identity(),
          .lowest = -std::numeric_limits<double>::infinity()};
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
