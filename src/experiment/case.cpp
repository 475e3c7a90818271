#include "experiment/case.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <sstream>

#include "core/error.hpp"
#include "experiment/toml_settings.hpp"
#include "store/files.hpp"

namespace ensgen::experiment {
namespace {

template <class Result>
using Readers = std::map<std::string, std::function<Result(Settings&)>>;

// A new kind of problem or generator is a line in one of these tables.

std::map<std::string, ProblemCase (*)(Settings&, CaseFiles&)> problem_readers() {
  return {{"diffusion", read_diffusion},
          {"command", read_command},
          {"umbridge", read_umbridge},
          {"snapshots", read_snapshots},
          {"linked", read_linked}};
}

auto network(neural::Kind kind) {
  return [kind](Settings& table) { return neural::read_options(kind, table); };
}

Readers<GeneratorOptions> generator_readers() {
  using enum neural::Kind;
  return {{"beta-vae", network(beta_vae)}, {"conv-vae", network(conv_vae)},
          {"wae-gan", network(wae_gan)},   {"wae-mmd", network(wae_mmd)},
          {"gan", network(gan)},           {"wgan", network(wgan)},
          {"pca", reduced::read_pca}};
}

Readers<ConditionalOptions> conditional_readers(std::optional<double> tolerance = std::nullopt) {
  return {{"cvae", network(neural::Kind::cvae)},
          {"gaussian-process", reduced::read_gaussian_process},
          {"polynomial-chaos", reduced::read_polynomial_chaos},
          {"minimal-residual",
           [=](Settings& table) { return reduced::read_minimal_residual(table, tolerance); }}};
}

template <class Table>
Settings::Names names(const Table& readers) {
  Settings::Names keys;
  for (const auto& [name, reader] : readers) keys.push_back(name);
  return keys;
}

Settings::Names estimator_names() {
  Settings::Names all = names(conditional_readers());
  all.insert(all.begin(), {automatic_generator, no_generator});
  return all;
}

template <class Options>
std::map<std::string, Options> read_each(const Readers<Options>& readers, Settings& tables) {
  std::map<std::string, Options> all;
  for (const auto& [name, read] : readers) all.emplace(name, read(tables.table(name)));
  return all;
}

/// The neural generators, of both kinds.
std::map<std::string, neural::Options> networks_of(const Case& spec) {
  std::map<std::string, neural::Options> networks;
  for (const Settings::Names& kind : {names(spec.generators), names(spec.conditional_generators)}) {
    for (const std::string& name : kind) {
      if (const neural::Options* found = spec.network(name)) networks.emplace(name, *found);
    }
  }
  return networks;
}

template <class T>
bool has_repeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

void read_contestants(Settings& table, StudyCase& study) {
  using enum sampling::Design;
  Settings::Names allowed = names(generator_readers());
  std::ranges::copy(estimator_names(), std::back_inserter(allowed));
  allowed.insert(allowed.end(), {name_of(sobol), name_of(latin_hypercube)});
  const Settings::Names chosen = table.choices("generators", {"beta-vae"}, allowed);
  if (has_repeats(chosen)) table.refuse("generators", "lists a generator twice");

  study.baselines = {random};
  for (const std::string& name : chosen) {
    if (name == name_of(sobol) || name == name_of(latin_hypercube)) {
      study.baselines.push_back(name == name_of(sobol) ? sobol : latin_hypercube);
    } else {
      (generator_readers().contains(name) ? study.generators : study.estimators).push_back(name);
    }
  }
}

std::vector<QuantityCase> read_compared(Settings& study, const QuantityReader& read_quantity) {
  Settings& table = study.table("quantities");
  std::vector<QuantityCase> quantities;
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

StudyCase read_study(Settings& table, const ProblemCase& problem) {
  constexpr std::size_t billion = 1'000'000'000;
  StudyCase study;
  const std::size_t rows = problem.rows;
  const Settings::Counts usual =
      rows > 0 ? Settings::Counts{rows / 4, rows / 2, rows} : Settings::Counts{100, 200, 300};
  study.sizes = table.counts("sizes", usual, {2, 10'000'000});
  if (study.sizes.empty()) table.refuse("sizes", "needs at least one size");
  if (has_repeats(study.sizes)) table.refuse("sizes", "lists a size twice");
  std::ranges::sort(study.sizes);

  study.datasets = table.count("datasets", 4, {1, 10'000});
  study.generated = table.count("generated", 1000, {2, billion});
  study.repetitions = table.count("repetitions", 10, {1, 10'000});
  study.reference = table.count("reference", rows > 0 ? rows : 10'000, {2, billion});
  study.reference_design = sampling::read_design(table, "reference_design");
  read_contestants(table, study);
  study.quantities = read_compared(table, problem.read_quantity);
  const bool comparable = problem.side > 0 || problem.mesh || !study.quantities.empty();
  const std::string w1 =
      table.choice("w1", comparable ? "grid" : "none", {"grid", "fourier", "none"});
  if (w1 == "none") return study;
  if (!comparable) {
    table.refuse("w1", "needs outputs on a mesh, over which to move them, or `study.quantities`");
  }
  study.w1 = w1 == "grid" ? transport::Method::grid : transport::Method::fourier;
  return study;
}

}  // namespace

Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides, const Record* data) {
  TomlDocument document(text, file, overrides);
  Settings& root = document.root();
  Case result{.seed = Seed(root.count("seed", 1, {0, INT64_MAX}))};

  root.require("problem");
  CaseFiles files(root, std::filesystem::path(file).parent_path(), data);
  const std::string kind =
      root.table("problem").choice("kind", "diffusion", names(problem_readers()));
  result.problem = problem_readers().at(kind)(root, files);
  result.data = std::move(files.data);
  result.input_files = std::move(files.inputs);
  result.notes = std::move(files.notes);
  result.study = read_study(root.table("study"), result.problem);
  result.estimate = read_estimate(root.table("estimate"), estimator_names(), result.problem);
  result.generators = read_each(generator_readers(), root.table("generator"));
  result.conditional_generators =
      read_each(conditional_readers(result.estimate.tolerance), root.table("generator"));
  result.tune = read_tune(root.table("tune"), networks_of(result), result.problem.rows);
  result.device = read_enum<Device>(root, "device", {"auto", "cpu", "cuda"});
  root.refuse_unknown_keys();
  result.resolved = document.resolved();
  return result;
}

Case read_case(const Invocation& invocation) {
  constexpr std::size_t most_bytes = 16'000'000;
  if (std::error_code absent;
      is_regular_file(invocation.subject, absent) && file_size(invocation.subject) > most_bytes) {
    throw InputError(std::format("{} has {} bytes, but the limit for a case is {}",
                                 invocation.subject.string(), file_size(invocation.subject),
                                 most_bytes));
  }
  return read_case(store::read_text(invocation.subject), invocation.subject.string(),
                   invocation.overrides);
}

const neural::Options* Case::network(const std::string& generator) const {
  if (generators.contains(generator))
    return std::get_if<neural::Options>(&generators.at(generator));
  const auto found = conditional_generators.find(generator);
  return found == conditional_generators.end() ? nullptr
                                               : std::get_if<neural::Options>(&found->second);
}

Case Case::with(const std::vector<std::string>& overrides) const {
  return read_case(resolved, "the resolved case", overrides, &data);
}

std::int64_t Case::digest_of_data() const {
  return static_cast<std::int64_t>(data.empty() ? 0 : digest_of(encode(data)));
}

void print_notes(std::ostream& out, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) out << "Note: " << note << '\n';
}

std::string Case::definition() const {
  return lines("problem.") + lines("parameter ") + lines("correlation ") + lines("seed ");
}

std::string Case::identity() const {
  // Files count by their content, and the rest only says how to get at a result.
  constexpr std::array others{"mesh.file",
                              "mesh.cracks",
                              "mesh.periodic",
                              "file",
                              "parameters_file",
                              "results_file",
                              "parameters_format",
                              "command",
                              "templates",
                              "links",
                              "environment",
                              "url",
                              "scratch",
                              "timeout",
                              "retries",
                              "seconds",
                              "on_failure",
                              "same_model",
                              "noise"};
  std::string text;
  std::istringstream all(definition());
  for (std::string line; std::getline(all, line);) {
    const auto is_it = [&](const char* key) {
      return line.starts_with(std::format("problem.{} ", key)) ||
             line.starts_with(std::format("problem.{}.", key));
    };
    if (std::ranges::none_of(others, is_it)) text += line + '\n';
  }
  return text;
}

bool Case::trains_on_gpu(const std::string& generator) const {
  return device != Device::cpu && network(generator) != nullptr;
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
