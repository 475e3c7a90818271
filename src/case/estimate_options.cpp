
#include "case/options.hpp"

namespace ensgen::cases {
namespace {

std::vector<double> read_set(Settings& table, std::string_view key, RealRange range) {
  return sorted_set(table.reals(key, std::vector<double>(), range));
}

}  // namespace

Settings::Names estimator_names(const Generators& generators) {
  Settings::Names names{estimate::automatic_generator, estimate::no_generator};
  for (const auto& [name, spec] : generators) {
    if (spec.conditional) names.push_back(name);
  }
  return names;
}

Accuracy read_accuracy(Settings& table) {
  if (!table.has("tolerance")) return {};
  return {table.real("tolerance", required, positive)};
}

estimate::Options read_estimate(Settings& table, const Case& spec) {
  const ProblemCase& problem = spec.problem;
  constexpr RealRange fraction{.min = 0, .max = 1, .open_min = true, .open_max = true};
  estimate::Options estimate{.tolerance = read_accuracy(table).tolerance, .examples = true};
  const std::size_t budget = estimate.tolerance ? 4096 : estimate.solves;
  estimate.solves = table.count("solves", problem.rows > 0 ? problem.rows : budget, {8, 1'000'000});
  if (table.has("generated")) {
    estimate.generated = table.count("generated", required, {1, 1'000'000'000'000});
  }
  estimate.generator =
      table.choice("generator", estimate.generator, estimator_names(spec.generators));
  estimate.training = table.count("training", estimate.training, {2, 8192});
  estimate.keep = table.real("keep", estimate.keep, {.min = 0, .max = 1, .open_min = true});
  estimate.design = sampling::read_design(table, "design");
  estimate.generated_design = sampling::read_design(table, "generated_design");
  estimate.confidence =
      table.real("confidence", estimate.confidence, {.min = 0.5, .max = 1, .open_max = true});
  estimate.quantiles = read_set(table, "quantiles", fraction);
  estimate.thresholds = read_set(table, "thresholds", any_real);
  estimate.ranked = table.count("ranked", estimate.ranked, {8, 16'777'216});

  Settings& quantities = table.table("quantities");
  for (const std::string& name : quantities.keys()) {
    Settings& quantity = quantities.table(name);
    estimate.quantities.push_back(
        {name, problem.read_quantity(quantity), read_set(quantity, "thresholds", any_real)});
  }

  const bool possible = problem.inputs.size() > 0 && problem.inputs.are_independent() &&
                        estimate.generator != estimate::no_generator;
  const std::size_t indices =
      problem.has_named_outputs ? problem.inputs.size() * problem.outputs : 0;
  // A default is left out of the resolved case, so that changing another key there can change it.
  estimate.sensitivity = table.has("sensitivity") ? table.flag("sensitivity", false)
                                                  : possible && indices > 0 && indices <= 10'000;
  if (estimate.sensitivity && !possible) {
    table.refuse("sensitivity", "needs independent parameters and a generator other than \"none\"");
  }
  return estimate;
}

}  // namespace ensgen::cases
