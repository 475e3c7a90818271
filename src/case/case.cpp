#include "case/case.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <sstream>

#include "case/options.hpp"
#include "case/registries.hpp"
#include "case/toml_settings.hpp"
#include "core/format.hpp"
#include "store/files.hpp"

namespace ensgen::cases {

Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides, const Record* data) {
  TomlDocument document(text, file, overrides);
  Settings& root = document.root();
  Case result{.seed = Seed(root.count("seed", 1, {0, INT64_MAX}))};

  root.require("problem");
  CaseFiles files(root, std::filesystem::path(file).parent_path(), data);
  result.problem = read_problem(root, files);
  result.data = std::move(files.data);
  result.input_files = std::move(files.inputs);
  result.notes = std::move(files.notes);
  result.generators =
      read_generators(root.table("generator"), read_accuracy(root.table("estimate")));
  result.estimate = read_estimate(root.table("estimate"), result);
  result.study = read_study(root.table("study"), result);
  result.tune = read_tune(root.table("tune"), result);
  result.device = read_enum<Device>(root, "device", {"auto", "cpu", "cuda"});
  root.refuse_unknown_keys();
  result.resolved = document.resolved();
  for (auto& [name, generator] : result.generators) {
    generator.digest = result.hash(formatted("generator.{}.", name));
    generator.trains_on_gpu &= result.device != Device::cpu;
  }
  return result;
}

Case read_case_file(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  constexpr std::size_t most_bytes = 16'000'000;
  if (std::error_code absent; is_regular_file(path, absent) && file_size(path) > most_bytes) {
    throw input_error("{} has {} bytes, but the limit for a case is {}", path.string(),
                      file_size(path), most_bytes);
  }
  Case spec = read_case(store::read_text(path), path.string(), overrides);
  spec.input_files.push_back(path);
  return spec;
}

execution::Setup Case::setup(std::size_t planned_solves) const {
  using enum execution::OnFailure;
  execution::Setup made{.model = problem.make(planned_solves),
                        .inputs = problem.inputs,
                        .generators = generators,
                        .seed = seed,
                        .snapshots = problem.snapshots};
  if (problem.solver) made.on_failure = problem.solver->leaves_out_failures ? replace : report;
  return made;
}

Case Case::with(const std::vector<std::string>& overrides) const {
  return read_case(resolved, "the resolved case", overrides, &data);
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
      return line.starts_with(formatted("problem.{} ", key)) ||
             line.starts_with(formatted("problem.{}.", key));
    };
    if (std::ranges::none_of(others, is_it)) text += line + '\n';
  }
  return text;
}

std::string Case::lines(std::string_view prefix) const {
  std::string chosen;
  std::istringstream all(resolved);
  for (std::string line; std::getline(all, line);) {
    if (line.starts_with(prefix)) chosen += line + '\n';
  }
  return chosen;
}

}  // namespace ensgen::cases
