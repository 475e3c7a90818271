#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "experiment/problem_case.hpp"
#include "sampling/design.hpp"

namespace ensgen::experiment {

inline constexpr const char* automatic_generator = "auto";
inline constexpr const char* no_generator = "none";

struct QuantityCase {
  std::string name;
  QuantitySpec spec;
  std::vector<double> thresholds;
};

struct EstimateCase {
  std::size_t solves = 0;
  std::optional<double> tolerance;
  std::optional<std::size_t> generated;
  std::string generator;
  /// The most solves that the generators learn from. Later ones only correct them.
  std::size_t training = 0;
  /// The share of those that they keep, least sensitive first.
  double keep = 1;
  sampling::Design design = sampling::Design::sobol;
  sampling::Design generated_design = sampling::Design::sobol;
  double confidence = 0;
  std::vector<double> quantiles;   // ascending
  std::vector<double> thresholds;  // ascending, and for the nodes
  /// The most generated samples behind quantiles and probabilities.
  std::size_t ranked = 0;
  std::vector<QuantityCase> quantities;
  /// Whether to compute Sobol indices.
  bool sensitivity = false;
  /// Whether to keep a few samples for the report.
  bool examples = false;
  /// The most generated samples to hand back. Only a study asks for any.
  std::size_t ensemble = 0;
};

EstimateCase read_estimate(Settings& table, const Settings::Names& estimators,
                           const ProblemCase& problem);

}  // namespace ensgen::experiment
