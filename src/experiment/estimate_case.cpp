#include "experiment/estimate_case.hpp"

#include <algorithm>

namespace ensgen::experiment {
namespace {

/// In ascending order, each once.
std::vector<double> read_set(Settings& table, std::string_view key, RealRange range) {
  std::vector<double> values = table.reals(key, std::vector<double>(), range);
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

}  // namespace

EstimateCase read_estimate(Settings& table, const Settings::Names& estimators,
                           const QuantityReader& read_quantity) {
  constexpr RealRange fraction{.min = 0, .max = 1, .open_min = true, .open_max = true};
  EstimateCase estimate;
  if (table.has("tolerance")) estimate.tolerance = table.real("tolerance", required, positive);
  estimate.solves = table.count("solves", estimate.tolerance ? 4096 : 128, {8, 1'000'000});
  if (table.has("generated")) {
    estimate.generated = table.count("generated", required, {1, 1'000'000'000'000});
  }
  estimate.generator = table.choice("generator", automatic_generator, estimators);
  estimate.training = table.count("training", 512, {2, 8192});
  estimate.keep = table.real("keep", 1, {.min = 0, .max = 1, .open_min = true});
  estimate.design = sampling::read_design(table, "design");
  estimate.generated_design = sampling::read_design(table, "generated_design");
  estimate.confidence = table.real("confidence", 0.95, {.min = 0.5, .max = 1, .open_max = true});
  estimate.quantiles = read_set(table, "quantiles", fraction);
  estimate.thresholds = read_set(table, "thresholds", any_real);
  estimate.ranked = table.count("ranked", 32'768, {8, 16'777'216});

  Settings& quantities = table.table("quantities");
  for (const std::string& name : quantities.keys()) {
    Settings& quantity = quantities.table(name);
    estimate.quantities.push_back(
        {name, read_quantity(quantity), read_set(quantity, "thresholds", any_real)});
  }
  return estimate;
}

}  // namespace ensgen::experiment
