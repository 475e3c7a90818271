#include <algorithm>

#include "case/options.hpp"

namespace ensgen::cases {
namespace {

template <class T>
bool has_repeats(const std::vector<T>& values) {
  return sorted_set(values).size() < values.size();
}

void read_contestants(Settings& table, const Generators& generators, study::Options& study) {
  using enum sampling::Design;
  Settings::Names allowed;
  for (const auto& [name, spec] : generators) {
    if (spec.unconditional) allowed.push_back(name);
  }
  extend(allowed, estimator_names(generators));
  allowed.insert(allowed.end(), {name_of(sobol), name_of(latin_hypercube)});
  const Settings::Names chosen = table.choices("generators", {"beta-vae"}, allowed);
  if (has_repeats(chosen)) table.refuse("generators", "lists a generator twice");

  for (const std::string& name : chosen) {
    if (name == name_of(sobol) || name == name_of(latin_hypercube)) {
      study.baselines.push_back(name == name_of(sobol) ? sobol : latin_hypercube);
    } else {
      const bool is_unconditional = generators.contains(name) && generators.at(name).unconditional;
      (is_unconditional ? study.generators : study.estimators).push_back(name);
    }
  }
}

std::vector<estimate::NamedQuantity> read_compared(Settings& study,
                                                   const QuantityReader& read_quantity) {
  Settings& table = study.table("quantities");
  std::vector<estimate::NamedQuantity> quantities;
  for (const std::string& name : table.keys()) {
    quantities.push_back({name, read_quantity(table.table(name))});
    if (quantities.back().spec.kind == QuantitySpec::Kind::flux) {
      table.refuse(name,
                   "cannot be a flux, which needs the parameters that a generated sample lacks");
    }
  }
  if (quantities.size() > 2)
    study.refuse("quantities", "can have one quantity or a pair, not more");
  return quantities;
}

}  // namespace

study::Options read_study(Settings& table, const Case& spec) {
  const ProblemCase& problem = spec.problem;
  constexpr std::size_t billion = 1'000'000'000;
  study::Options study{.estimate = spec.estimate};
  const std::size_t rows = problem.rows;
  const Settings::Counts usual =
      rows > 0 ? Settings::Counts{rows / 4, rows / 2, rows} : Settings::Counts{100, 200, 300};
  study.sizes = table.counts("sizes", usual, {2, 10'000'000});
  if (study.sizes.empty()) table.refuse("sizes", "needs at least one size");
  if (has_repeats(study.sizes)) table.refuse("sizes", "lists a size twice");
  std::ranges::sort(study.sizes);

  study.datasets = table.count("datasets", study.datasets, {1, 10'000});
  study.generated = table.count("generated", study.generated, {2, billion});
  study.repetitions = table.count("repetitions", study.repetitions, {1, 10'000});
  study.reference = table.count("reference", rows > 0 ? rows : study.reference, {2, billion});
  study.reference_design = sampling::read_design(table, "reference_design");
  read_contestants(table, spec.generators, study);
  study.quantities = read_compared(table, problem.read_quantity);
  const bool comparable = problem.lies_on_a_mesh || !study.quantities.empty();
  const std::string w1 =
      table.choice("w1", comparable ? "grid" : "none", {"grid", "fourier", "none"});
  if (w1 == "none") return study;
  if (!comparable) {
    table.refuse("w1", "needs outputs on a mesh, over which to move them, or `study.quantities`");
  }
  study.w1 = w1 == "grid" ? transport::Method::grid : transport::Method::fourier;
  return study;
}

}  // namespace ensgen::cases
