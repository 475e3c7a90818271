#include "experiment/case.hpp"

#include <algorithm>
#include <cstdint>
#include <sstream>

#include "experiment/diffusion_case.hpp"
#include "experiment/toml_settings.hpp"
#include "store/files.hpp"

namespace ensgen::experiment {
namespace {

template <class Result>
using Readers = std::map<std::string, std::function<Result(Settings&)>>;

// A new kind of problem or generator is a line in one of these two tables.

Readers<ProblemCase> problem_readers() { return {{"diffusion", read_diffusion}}; }

Readers<GeneratorOptions> generator_readers() { return {{"beta-vae", neural::read_beta_vae}}; }

template <class Result>
Settings::Names names(const Readers<Result>& readers) {
  Settings::Names keys;
  for (const auto& [name, reader] : readers) keys.push_back(name);
  return keys;
}

template <class T>
bool has_repeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

StudyCase read_study(Settings& table) {
  constexpr std::size_t billion = 1'000'000'000;
  StudyCase study;
  study.sizes = table.counts("sizes", {{100, 200, 300}}, {2, 10'000'000});
  if (study.sizes.empty()) table.refuse("sizes", "needs at least one size");
  if (has_repeats(study.sizes)) table.refuse("sizes", "lists a size twice");
  std::ranges::sort(study.sizes);

  study.datasets = table.count("datasets", 4, {1, 10'000});
  study.generated = table.count("generated", 1000, {2, billion});
  study.repetitions = table.count("repetitions", 10, {1, 10'000});
  study.reference = table.count("reference", 10'000, {2, billion});
  if (table.choice("reference_design", "sobol", {"sobol", "random"}) == "random") {
    study.reference_design = sampling::Design::random;
  }
  study.generators = table.choices("generators", {"beta-vae"}, names(generator_readers()));
  if (has_repeats(study.generators)) table.refuse("generators", "lists a generator twice");
  table.choice("w1", "none", {"none"});
  return study;
}

}  // namespace

Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides) {
  TomlDocument document(text, file, overrides);
  Settings& root = document.root();
  Case result{.seed = Seed(root.count("seed", 1, {0, INT64_MAX}))};

  root.require("problem");
  Settings& problem = root.table("problem");
  const std::string kind = problem.choice("kind", "diffusion", names(problem_readers()));
  result.problem = problem_readers().at(kind)(problem);
  result.study = read_study(root.table("study"));
  for (const auto& [name, read] : generator_readers()) {
    result.generators.emplace(name, read(root.table("generator").table(name)));
  }
  root.refuse_unknown_keys();
  result.resolved = document.resolved();
  return result;
}

Case read_case(const Invocation& invocation) {
  return read_case(store::read_text(invocation.case_file), invocation.case_file.string(),
                   invocation.overrides);
}

std::string Case::lines(std::string_view prefix) const {
  std::string chosen;
  std::istringstream all(resolved);
  for (std::string line; std::getline(all, line);) {
    if (line.starts_with(prefix)) chosen += line + '\n';
  }
  return chosen;
}

}  // namespace ensgen::experiment
