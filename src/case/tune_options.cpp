#include <algorithm>

#include "case/options.hpp"
#include "core/format.hpp"

namespace ensgen::cases {
namespace {

tuning::Range read_range(Settings& table, const Hyperparameter& own) {
  tuning::Range range{own.min, own.max, own.logarithmic, own.integer};
  for (const auto& [key, end] : {std::pair{"min", &range.min}, {"max", &range.max}}) {
    *end = range.integer ? to_real(table.count(key, static_cast<std::size_t>(*end),
                                               {1, static_cast<std::size_t>(own.allowed.max)}))
                         : table.real(key, *end, own.allowed);
  }
  range.logarithmic =
      table.choice("scale", range.logarithmic ? "log" : "linear", {"linear", "log"}) == "log";
  if (range.max < range.min)
    table.refuse("max", formatted("must be at least `min` ({})", range.min));
  if (range.logarithmic && range.min <= 0) table.refuse("min", "must be above 0 on a log scale");
  return range;
}

}  // namespace

tuning::Options read_tune(Settings& table, const Case& spec) {
  Settings::Names tunable;
  for (const auto& [name, generator] : spec.generators) {
    if (generator.tuned) tunable.push_back(name);
  }
  tuning::Options tune{.generator = table.choice("generator", "beta-vae", tunable),
                       .generated_design = spec.estimate.generated_design};
  tune.method = read_enum<tuning::Method>(table, "search", {"bayesian", "random", "grid"});
  tune.trials = table.count("trials", tune.trials, {1, 2000});
  tune.parallel = table.count("parallel", tune.parallel, {1, 1024});
  if (spec.problem.rows > 0) tune.size = std::min(spec.problem.rows, tune.size);
  tune.size = table.count("size", tune.size, {10, 10'000'000});
  tune.folds = table.count("folds", tune.folds, {1, 10});
  tune.by_validation_loss =
      table.choice("objective", "distance", {"distance", "validation-loss"}) != "distance";

  Settings& space = table.table("space");
  const bool all = space.keys().empty();
  for (const Hyperparameter& each : spec.generators.at(tune.generator).hyperparameters) {
    if (!space.has(each.key) && !all) continue;
    const tuning::Range range = read_range(space.table(each.key), each);
    for (const double value : each.values) {
      tune.keys.push_back(each.key);
      tune.ranges.push_back(range);
      tune.start.push_back(value);
    }
  }
  space.refuse_unknown_keys();
  if (tune.keys.empty()) table.refuse("space", "leaves nothing to tune");
  return tune;
}

}  // namespace ensgen::cases
