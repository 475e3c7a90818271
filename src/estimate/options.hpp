#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/quantity.hpp"
#include "sampling/design.hpp"

namespace ensgen::estimate {

inline constexpr const char* automatic_generator = "auto";
inline constexpr const char* no_generator = "none";

struct NamedQuantity {
  std::string name;
  QuantitySpec spec;
  std::vector<double> thresholds;
};

inline std::vector<QuantitySpec> specs_of(const std::vector<NamedQuantity>& quantities) {
  return mapped(quantities, &NamedQuantity::spec);
}

struct Options {
  /// With a tolerance, the most.
  std::size_t solves = 128;
  /// For the half-width of the mean, as an RMS over the outputs.
  std::optional<double> tolerance;
  std::optional<std::size_t> generated;
  std::string generator = automatic_generator;
  /// The most solves that the generators learn from. Later ones only correct them.
  std::size_t training = 512;
  /// The share of those that they keep, least sensitive first.
  double keep = 1;
  sampling::Design design = sampling::Design::sobol;
  sampling::Design generated_design = sampling::Design::sobol;
  double confidence = 0.95;
  std::vector<double> quantiles;   // ascending
  std::vector<double> thresholds;  // ascending, and for the outputs
  /// The most generated samples behind quantiles and probabilities.
  std::size_t ranked = 32'768;
  std::vector<NamedQuantity> quantities;
  /// Whether to compute Sobol indices.
  bool sensitivity = false;
  /// Whether to keep a few samples for the report.
  bool examples = false;
  /// The most generated samples to hand back.
  std::size_t ensemble = 0;
};

}  // namespace ensgen::estimate
