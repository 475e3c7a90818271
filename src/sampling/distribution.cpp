#include "sampling/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <utility>

#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/triangular.hpp>

#include "core/format.hpp"
#include "core/ranges.hpp"
#include "core/text.hpp"

namespace ensgen::sampling {
namespace {

namespace math = boost::math;

using InDouble = math::policies::policy<math::policies::promote_double<false>>;
using Normal = math::normal_distribution<double, InDouble>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double tiniest = std::numeric_limits<double>::min();

constexpr RealRange scale{.min = 0, .max = 1e100, .open_min = true};

/// Gives a law its `standardised`, from the moments of its quantiles.
Distribution with_moments(Distribution law, bool logarithmic = false) {
  constexpr int points = 256;
  const auto on_scale = [=](double x) { return logarithmic ? std::log(std::max(x, tiniest)) : x; };
  double mean = 0;
  double squares = 0;
  for (int i = 0; i < points; ++i) {
    const double x = on_scale(law.quantile((i + 0.5) / points));
    const double step = x - mean;
    mean += step / (i + 1);
    squares += step * (x - mean);
  }
  const double deviation = squares > 0 ? std::sqrt(squares / points) : 1;
  law.standardised = [=](double x) { return (on_scale(x) - mean) / deviation; };
  return law;
}

/// offset + factor × a draw from one of Boost's laws.
template <class Law>
Distribution scaled(const Law& law, double offset, double factor) {
  const auto probability = [=](double x) {
    return cdf(law, std::clamp((x - offset) / factor, support(law).first, support(law).second));
  };
  return {.quantile = [=](double p) { return offset + factor * quantile(law, p); },
          .probability = probability,
          .lowest = support(law).first < 0 ? -infinity : offset};
}

Distribution normal(double mean, double deviation) {
  Distribution law = scaled(Normal(), mean, deviation);
  law.standardised = [=](double x) { return (x - mean) / deviation; };
  return law;
}

Distribution exponential_of(const Distribution& law, double min, double max) {
  const auto logarithm = [](double x) { return std::log(std::max(x, tiniest)); };
  return {.quantile = [=](double p) { return std::clamp(std::exp(law.quantile(p)), min, max); },
          .probability = [=](double x) { return law.probability(logarithm(x)); },
          .standardised = [=](double x) { return law.standardised(logarithm(x)); },
          .lowest = min};
}

std::pair<double, double> read_ends(Settings& table, RealRange range, std::optional<double> low,
                                    std::optional<double> high) {
  const double min = table.real("min", low, range);
  const double max = table.real("max", high, range);
  if (max <= min) table.refuse("max", formatted("must be above `min` ({}), not {}", min, max));
  return {min, max};
}

Distribution read_normal(Settings& table) {
  const double mean = table.real("mean", required, moderate_real);
  return normal(mean, table.real("std", required, scale));
}

/// log P(Z > z) + z² / 2 for z above 30, up to a constant, by Laplace's continued fraction.
double log_mills_ratio(double z) {
  double fraction = z;
  for (int k = 12; k > 0; --k) fraction = z + k / fraction;
  return -std::log(fraction);
}

/// A normal law between two ends that lie so far out that their probabilities underflow. `factor`
/// is its standard deviation, with the sign that leads from the near end to the far one.
Distribution far_tail(double mean, double factor, double near, double far) {
  const double start = (near - mean) / factor;
  const double width = (far - near) / factor;
  // -log P(Z > start + t | Z > start)
  const auto decay = [=](double t) {
    return t * (start + t / 2) + log_mills_ratio(start) - log_mills_ratio(start + t);
  };
  const double mass = -std::expm1(-decay(width));
  const auto inverse = [=](double p) {
    const double level = -std::log1p(-std::min(mass * (factor > 0 ? p : 1 - p), 1 - 0x1p-53));
    double t = 0;
    for (int step = 0; step < 6; ++step)  // Newton's method; the slope is the hazard rate.
      t += (level - decay(t)) * std::exp(log_mills_ratio(start + t));
    return near + factor * std::clamp(t, 0.0, width);
  };
  const auto probability = [=](double x) {
    const double nearer = -std::expm1(-decay(std::clamp((x - near) / factor, 0.0, width))) / mass;
    return factor > 0 ? nearer : 1 - nearer;
  };
  return with_moments(
      {.quantile = inverse, .probability = probability, .lowest = std::min(near, far)});
}

Distribution read_truncated_normal(Settings& table) {
  const double mean = table.real("mean", required, moderate_real);
  const double deviation = table.real("std", required, scale);
  if (!table.has("max")) table.require("min");
  constexpr RealRange end{
      .min = moderate_real.min, .max = moderate_real.max, .clamps_infinity = true};
  double min = 0;
  double max = 0;
  std::tie(min, max) = read_ends(table, end, end.min, end.max);
  constexpr double far = 34;
  if (min > mean + far * deviation) return far_tail(mean, deviation, min, max);
  if (max < mean - far * deviation) return far_tail(mean, -deviation, max, min);
  // Probabilities keep their digits in the lower tail, so a piece of the upper one is mirrored.
  const double factor = min > mean ? -deviation : deviation;
  const auto below = [=](double x) { return cdf(Normal(), (x - mean) / factor); };
  const double from = below(min);
  const double to = below(max);
  if (to == from) table.refuse("max", "is too close to `min`, for this `std`");
  const auto inverse = [=](double p) {
    const double level = std::clamp(std::lerp(from, to, p), tiniest, 1 - 0x1p-53);
    return std::clamp(mean + factor * quantile(Normal(), level), min, max);
  };
  const auto probability = [=](double x) {
    return (below(std::clamp(x, min, max)) - from) / (to - from);
  };
  return with_moments({.quantile = inverse, .probability = probability, .lowest = min});
}

/// By the moments of its logarithm, or by its own.
Distribution read_log_normal(Settings& table) {
  if (!table.has("mean") && !table.has("std")) {
    const double mu = table.real("mu", required, {.min = -200, .max = 200});
    const double sigma = table.real("sigma", required, {.min = 0, .max = 20, .open_min = true});
    return exponential_of(normal(mu, sigma), tiniest, infinity);
  }
  const double mean = table.real("mean", required, scale);
  const double variance = std::log1p(std::pow(table.real("std", required, scale) / mean, 2));
  if (!std::isnormal(variance)) table.refuse("std", "is out of all proportion to `mean`");
  return exponential_of(normal(std::log(mean) - variance / 2, std::sqrt(variance)), tiniest,
                        infinity);
}

Distribution read_triangular(Settings& table) {
  const auto [min, max] = read_ends(table, moderate_real, required, required);
  const double mode = (table.real("mode", required, {min, max}) - min) / (max - min);
  return with_moments(
      scaled(math::triangular_distribution<double, InDouble>(0, mode, 1), min, max - min));
}

constexpr RealRange shape{.min = 0.05, .max = 1e6};

Distribution read_beta(Settings& table) {
  const double alpha = table.real("alpha", required, shape);
  const math::beta_distribution<double, InDouble> law(alpha, table.real("beta", required, shape));
  const auto [min, max] = read_ends(table, moderate_real, 0, 1);
  return with_moments(scaled(law, min, max - min));
}

Distribution read_gamma(Settings& table) {
  const math::gamma_distribution<double, InDouble> law(table.real("shape", required, shape));
  return with_moments(scaled(law, tiniest, table.real("scale", required, scale)), true);
}

}  // namespace

Distribution uniform(double min, double max) {
  return {.quantile = [=](double p) { return std::lerp(min, max, p); },
          .probability = [=](double x) { return std::clamp((x - min) / (max - min), 0.0, 1.0); },
          .standardised = [=](double x) { return ((x - min) / (max - min) - 0.5) * std::sqrt(12); },
          .lowest = min};
}

Distribution log_uniform(double min, double max) {
  return exponential_of(uniform(std::log(min), std::log(max)), min, max);
}

Distribution standard_normal() { return normal(0, 1); }

Distribution empirical(std::vector<double> samples, std::string source) {
  const auto sorted = std::make_shared<std::vector<double>>(samples);
  std::ranges::sort(*sorted);
  const auto inverse = [sorted](double p) {
    const double place = p * to_real(sorted->size() - 1);
    return std::lerp((*sorted)[static_cast<std::size_t>(place)],
                     (*sorted)[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
  };
  const auto probability = [sorted](double x) {
    return to_real(std::ranges::upper_bound(*sorted, x) - sorted->begin()) /
           to_real(sorted->size());
  };
  return with_moments({.quantile = inverse,
                       .probability = probability,
                       .lowest = sorted->front(),
                       .samples = std::make_shared<std::vector<double>>(std::move(samples)),
                       .source = std::move(source)},
                      sorted->front() > 0 && sorted->back() > 20 * sorted->front());
}

std::optional<double> read_constant(Settings& table) {
  const std::string kind = table.has("kind") ? folded(table.text("kind", required)) : "";
  if (kind == "constant") return table.real("value", required, moderate_real);
  if ((kind == "uniform" || kind == "log-uniform") && table.is_number("max") &&
      table.is_number("min")) {
    const double min = table.real("min", required, any_real);
    if (min == table.real("max", required, any_real)) return min;
  }
  if ((kind == "normal" || kind == "log-normal") && table.is_number("std") &&
      table.real("std", required, any_real) == 0)
    return table.real("mean", required, moderate_real);
  return std::nullopt;
}

Distribution read_distribution(Settings& table, const DistributionDefaults& defaults) {
  const auto between = [&](RealRange range, auto make) {
    return [&, range, make](Settings& own) {
      return std::apply(make, read_ends(own, range, defaults.min, defaults.max));
    };
  };
  const auto from_file = [](Settings& own) {
    return Distribution{.source = own.text("file", required)};
  };
  const std::map<std::string, std::function<Distribution(Settings&)>> readers{
      {"uniform", between(any_real, uniform)},
      {"log-uniform", between(positive, log_uniform)},
      {"normal", read_normal},
      {"truncated-normal", read_truncated_normal},
      {"log-normal", read_log_normal},
      {"triangular", read_triangular},
      {"beta", read_beta},
      {"gamma", read_gamma},
      {"samples", from_file}};
  return readers.at(table.choice("kind", defaults.kind, mapped(std::views::keys(readers))))(table);
}

}  // namespace ensgen::sampling
