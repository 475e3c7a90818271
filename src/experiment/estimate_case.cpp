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
                           const ProblemCase& problem) {
  constexpr RealRange fraction{.min = 0, .max = 1, .open_min = true, .open_max = true};
  EstimateCase estimate{.examples = true};
  if (table.has("tolerance")) estimate.tolerance = table.real("tolerance", required, positive);
  const std::size_t budget = estimate.tolerance ? 4096 : 128;
  estimate.solves = table.count("solves", problem.rows > 0 ? problem.rows : budget, {8, 1'000'000});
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
        {name, problem.read_quantity(quantity), read_set(quantity, "thresholds", any_real)});
  }

  const bool possible = problem.inputs.size() > 0 && problem.inputs.are_independent() &&
                        estimate.generator != no_generator;
  const std::size_t indices = problem.inputs.size() * problem.output_names.size();
  // A default is left out of the resolved case, so that changing another key there can change it.
  estimate.sensitivity = table.has("sensitivity") ? table.flag("sensitivity", false)
                                                  : possible && indices > 0 && indices <= 10'000;
  if (estimate.sensitivity && !possible) {
    table.refuse("sensitivity", "needs independent parameters and a generator other than \"none\"");
  }
  return estimate;
}

}  // namespace ensgen::experiment
