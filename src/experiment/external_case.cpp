// The problems that show no equation: a command, a UM-Bridge server, a linked solver, snapshots.

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "experiment/inputs_case.hpp"
#include "external/command.hpp"
#include "external/umbridge.hpp"
#include "store/files.hpp"
#include "store/snapshots.hpp"

namespace ensgen::experiment {
namespace {

namespace fs = std::filesystem;

using Names = Settings::Names;

constexpr std::size_t most_outputs = 10'000'000;

/// A count, or a list of names.
Names read_outputs(Settings& problem, std::string_view stem) {
  if (problem.is_number("outputs")) {
    return numbered(stem, problem.count("outputs", required, {1, most_outputs}));
  }
  Names names = problem.texts("outputs", required);
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(folded(name)).second)
      problem.refuse("outputs", std::format("has `{}` twice", name));
  }
  if (names.empty()) problem.refuse("outputs", "needs at least one name");
  return names;
}

/// For a solver that tells their number.
Names output_names(Settings& problem, std::size_t count) {
  Names names =
      problem.has("outputs") ? read_outputs(problem, "output_") : numbered("output_", count);
  if (names.size() != count || count == 0) {
    problem.refuse("outputs",
                   std::format("has {}, but the model gives {} numbers", names.size(), count));
  }
  return names;
}

/// By its name, or its number from 1.
QuantityReader output_reader(Names names, std::size_t count) {
  return [names = std::move(names), count](Settings& table) {
    table.choice("kind", "output", {"output"});
    const std::size_t index =
        names.empty() || table.is_number("output")
            ? table.count("output", required, {1, count}) - 1
            : std::ranges::find(names, table.choice("output", required, names)) - names.begin();
    return QuantitySpec{.kind = QuantitySpec::Kind::output, .output = index};
  };
}

std::optional<double> read_timeout(Settings& problem) {
  if (!problem.has("timeout")) return std::nullopt;
  return problem.real("timeout", required, {.min = 1e-3, .max = 1e9});
}

/// The nodes a side, if these are the nodes of a built-in mesh.
std::size_t side_of(const Matrix<double>& points) {
  if (points.columns() < 2) return 0;
  const auto side = static_cast<std::size_t>(std::lround(
      std::pow(static_cast<double>(points.rows()), 1 / static_cast<double>(points.columns()))));
  return side > 1 && fem::unit_box(side - 1, points.columns()).coordinates == points ? side : 0;
}

/// Each problem gets a solver of its own. Outputs have names unless they have coordinates.
ProblemCase solver_case(Settings& problem, sampling::Inputs inputs, const Names& names,
                        const std::function<external::Solver()>& make_solver,
                        const Matrix<double>& places = {}, double usual_seconds = 0.01) {
  const std::size_t retries = problem.count("retries", 1, {0, 100});
  const double seconds = problem.real("seconds", usual_seconds, {.min = 0, .max = 1e9});
  const Matrix<double> coordinates = names.empty() ? places : Matrix<double>(names.size(), 0);
  ProblemCase result{
      .source = ProblemCase::Source::solver,
      .inputs = std::move(inputs),
      .outputs = coordinates.rows(),
      .output_names = names,
      .side = side_of(coordinates),
      .leaves_out_failures = problem.choice("on_failure", "stop", {"stop", "leave-out"}) != "stop"};
  result.read_quantity = output_reader(names, coordinates.rows());
  result.make = [=](std::size_t) {
    return external::make_problem({make_solver(), coordinates, retries, seconds});
  };
  return result;
}

/// Large files count by their size.
std::uint64_t digest_of_files(const fs::path& path) {
  constexpr std::size_t most_read = 64U << 20U;
  if (!is_directory(path)) {
    return file_size(path) > most_read ? file_size(path) : digest_of(store::read_text(path));
  }
  std::uint64_t sum = 0;
  for (const fs::path& each : fs::recursive_directory_iterator(path)) {
    const bool cache = each.extension() == ".pyc";
    if (is_regular_file(each) && !cache) sum += digest_of_files(each);
  }
  return sum;
}

/// Of the words, the templates, the links, and the files that words name, up to the script. Later
/// words may name files that the solver writes.
std::uint64_t digest_of_model(const external::Command& command, Settings& problem) {
  Seed digest(digest_of(packed(command.words)));
  const auto add = [&](const char* key, const Names& names) {
    for (const std::string& name : names) {
      if (std::error_code absent; !exists(command.home / name, absent)) {
        problem.refuse(key,
                       std::format("has {}, which is not there", (command.home / name).string()));
      }
      digest = digest.child(digest_of_files(command.home / name));
    }
  };
  add("templates", command.templates);
  add("links", command.links);
  for (const std::string& word : command.words) {
    const std::optional<fs::path> file = command.file_named(word);
    if (!file) continue;
    add("command", {word});
    if (store::File(*file, O_RDONLY).read(0, 4096).find('\0') == Bytes::npos) break;
  }
  return digest.bits();
}

}  // namespace

ProblemCase read_command(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  sampling::Inputs inputs = read_inputs(root, read_parameters(root, true), files);
  external::Command command{.words = problem.texts("command", required),
                            .home = files.folder(),
                            .templates = problem.texts("templates", Names()),
                            .links = problem.texts("links", Names()),
                            .timeout = read_timeout(problem),
                            .parameters = inputs.names(),
                            .outputs = read_outputs(problem, "response_fn_")};
  if (problem.has("scratch")) command.scratch = command.home / problem.text("scratch", required);
  if (command.words.empty() || std::ranges::count(command.words, "") > 0) {
    problem.refuse("command", "needs a program, and no empty word");
  }
  if (files.are_at_hand() && !command.can_start()) {
    problem.refuse(
        "command",
        std::format("starts with {}, which is no executable file beside the case or on PATH. It "
                    "runs without a shell, so list its words, as in [\"python3\", \"model.py\"]",
                    command.words[0]));
  }
  const auto refuse_blanks = [](const Names& names, const Settings& table, const char* key) {
    for (const std::string& name : names) {
      if (name.find_first_of(" \t\r\n") == std::string::npos) continue;
      table.refuse(key, std::format("has `{}`, but Dakota's files take no blank in a name", name));
    }
  };
  refuse_blanks(command.parameters, root, "parameter");
  refuse_blanks(command.outputs, problem, "outputs");

  ProblemCase result = solver_case(problem, std::move(inputs), command.outputs,
                                   [command] { return make_solver(command); });
  result.same_model = problem.flag("same_model", false);
  if (files.are_at_hand()) result.model = digest_of_model(command, problem);
  return result;
}

ProblemCase read_umbridge(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  sampling::Inputs inputs = read_inputs(root, read_parameters(root, true), files);
  const external::Servers servers{problem.texts("url", required), problem.text("model", ""),
                                  problem.json("config"), read_timeout(problem)};
  if (servers.urls.empty()) problem.refuse("url", "needs at least one address");
  if (packed(servers.urls).find('@') != std::string::npos) {
    problem.refuse("url",
                   "cannot hold a password, which the results would show; put it in ~/.netrc");
  }
  if (!nlohmann::json::accept(servers.config)) problem.refuse("config", "must be a table, or JSON");
  const Record served = files.content("server", [&] {
    const auto [name, sizes, outputs] = describe(servers);
    return Record{{"name", name},
                  {"inputs", std::vector<double>(sizes.begin(), sizes.end())},
                  {"outputs", narrow<std::int64_t>(std::min(outputs, most_outputs))}};
  });
  const auto& sizes = field<std::vector<double>>(served, "inputs");
  const external::ServedModel model{field<std::string>(served, "name"),
                                    {sizes.begin(), sizes.end()},
                                    narrow<std::size_t>(field<std::int64_t>(served, "outputs"))};
  if (const double taken = std::reduce(sizes.begin(), sizes.end());
      taken != static_cast<double>(inputs.size())) {
    root.refuse("parameter", std::format("has {} entries, but the model takes {} numbers",
                                         inputs.size(), taken));
  }
  return solver_case(problem, std::move(inputs), output_names(problem, model.outputs),
                     [=] { return make_solver(servers, model); });
}

std::function<std::unique_ptr<Problem>()>& linked_problem() {
  static std::function<std::unique_ptr<Problem>()> make;
  return make;
}

ProblemCase read_linked(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  sampling::Inputs inputs = read_inputs(root, read_parameters(root, true), files);
  double seconds = 0;
  const Record shape = files.content("linked", [&] {
    if (!linked_problem()) {
      problem.refuse("kind",
                     "is \"linked\", which is for a program of your own that calls ensgen::run");
    }
    const std::unique_ptr<Problem> own = linked_problem()();
    seconds = own->solve_seconds();
    return Record{{"coordinates", own->coordinates()}};
  });
  const auto& places = field<Matrix<double>>(shape, "coordinates");
  if (places.rows() == 0 || places.columns() > 3) {
    problem.refuse(
        "kind",
        "needs a problem whose coordinates have a row for each output, and at most three columns");
  }
  const Names names = places.columns() > 0 ? Names() : output_names(problem, places.rows());
  const auto make_solver = [] {
    return [own = std::shared_ptr<Problem>()](std::span<const double> values,
                                              const Evaluation& evaluation) mutable {
      if (!own) own = linked_problem()();
      return own->solve(values, evaluation);
    };
  };
  return solver_case(problem, std::move(inputs), names, make_solver, places, seconds);
}

ProblemCase read_snapshots(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  std::vector<Parameter> parameters = read_parameters(root, false);
  store::SnapshotSource source{.file = files.path(problem.text("file", required))};
  std::ranges::transform(parameters, back_inserter(source.parameters), &Parameter::name);
  if (problem.has("outputs")) source.outputs = read_outputs(problem, "u");
  if (problem.has("parameters_file")) {
    root.require("parameter");
    source.parameters_file = files.path(problem.text("parameters_file", required));
  }

  ProblemCase result{.source = ProblemCase::Source::snapshots};
  const Record table = files.content("snapshots", [&] {
    store::Snapshots read = store::read_snapshots(source);
    Record shared{{"parameters", read.parameters},
                  {"coordinates", read.places.coordinates},
                  {"names", packed(read.places.names)},
                  {"digest", static_cast<std::int64_t>(
                                 digest_of(bytes_of<double>(read.solutions.values())))}};
    result.snapshots =
        std::make_shared<const Dataset>(std::move(read.parameters), std::move(read.solutions));
    return shared;
  });
  const auto& rows = field<Matrix<double>>(table, "parameters");
  const auto& coordinates = field<Matrix<double>>(table, "coordinates");
  if (rows.rows() < 8)
    problem.refuse("file", std::format("has {} samples, but it takes at least 8", rows.rows()));
  for (std::size_t j = 0; j < parameters.size(); ++j) {
    if (!parameters[j].law.source.empty())
      parameters[j].table->refuse("distribution", "cannot be samples here");
    if (!parameters[j].law.quantile)
      parameters[j].law = sampling::empirical(rows.column(j), "snapshots");
  }
  result.outputs = coordinates.rows();
  result.rows = rows.rows();
  result.inputs = read_inputs(root, std::move(parameters), files);
  result.output_names = unpacked(table, "names");
  result.side = side_of(coordinates);
  result.read_quantity = output_reader(result.output_names, coordinates.rows());
  result.make = [coordinates](std::size_t) {
    const auto no_solver = [](std::span<const double>, const Evaluation&) -> std::vector<double> {
      throw InputError("`problem.kind` is \"snapshots\", so there is no solver");
    };
    return external::make_problem({.solver = no_solver, .coordinates = coordinates});
  };
  return result;
}

}  // namespace ensgen::experiment
