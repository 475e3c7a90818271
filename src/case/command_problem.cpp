
#include <algorithm>
#include <cmath>
#include <map>

#include "case/solver_problem.hpp"
#include "core/format.hpp"

namespace ensgen::cases {
namespace {

namespace fs = std::filesystem;

using Names = Settings::Names;
using external::Command;
using external::Variable;

void refuse_blanks(const std::string& word, const Settings& table, const char* key) {
  if (!word.empty() && word.find_first_of(" \t\r\n") == std::string::npos) return;
  table.refuse(key, formatted("has `{}`, but Dakota's files take only single words", word));
}

/// A whole constant is written without a point, as Dakota writes its integers.
std::vector<Variable> variables_of(const ProblemCase& problem, const Settings& root) {
  auto all = mapped(problem.inputs.names(), [](const std::string& name) { return Variable{name}; });
  for (const auto& [name, place, value] : problem.constants) {
    Variable& variable = *all.insert(all.begin() + narrow<int>(place), {name});
    if (const auto* text = std::get_if<std::string>(&value)) {
      refuse_blanks(*text, root, "parameter");
      variable = {name, Variable::Kind::text, *text};
    } else if (const double x = std::get<double>(value); x == std::round(x) && std::abs(x) < 1e9) {
      variable = {name, Variable::Kind::integer, formatted("{:.0f}", x)};
    }
  }
  for (const Variable& variable : all) refuse_blanks(variable.name, root, "parameter");
  return all;
}

std::string read_file_name(Settings& problem, const char* key, const std::string& usual) {
  std::string name = problem.text(key, usual);
  if (name.find_first_not_of('.') == std::string::npos || name.contains('/'))
    problem.refuse(key, "must be a file's name, without a folder");
  return name;
}

external::Variables read_environment(Settings& table) {
  external::Variables variables;
  for (const std::string& name : table.keys()) {
    if (name.empty() || name.contains('=')) table.refuse(name, "is no variable's name");
    variables[name] = table.text(name, required);
  }
  return variables;
}

void require_files(const Command& command, const Settings& problem) {
  std::map<fs::path, fs::path> by_name;
  for (const auto& [key, patterns] :
       {std::pair("templates", command.templates), {"links", command.links}}) {
    for (const std::string& pattern : patterns) {
      const Command::Paths matches = command.matches_of(pattern);
      if (matches.empty())
        problem.refuse(key,
                       formatted("has {}, which is not there", (command.home / pattern).string()));
      for (const fs::path& file : matches) {
        const auto [other, is_new] = by_name.emplace(file.filename(), file);
        if (is_new) continue;
        problem.refuse(
            key, formatted("would put both {} and {} in an evaluation's folder, under one name",
                           other->second.string(), file.string()));
      }
    }
  }
  if (command.can_start()) return;
  problem.refuse(
      "command",
      formatted("starts with {}, which is no executable file beside the case or on PATH. It "
                "runs without a shell, so list its words, as in [\"python3\", \"model.py\"]",
                command.words[0]));
}

}  // namespace

ProblemCase read_command(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ProblemCase result = read_solver_inputs(root, files, true);
  Command command{.words = problem.texts("command", required),
                  .home = files.folder(),
                  .templates = problem.texts("templates", Names()),
                  .links = problem.texts("links", Names()),
                  .timeout = read_timeout(problem),
                  .parameters = variables_of(result, root),
                  .outputs = read_outputs(problem, "response_fn_"),
                  .format = read_enum<external::ParametersFormat>(problem, "parameters_format",
                                                                  {"standard", "aprepro"}),
                  .parameters_name = read_file_name(problem, "parameters_file", "params.in"),
                  .results_name = read_file_name(problem, "results_file", "results.out"),
                  .environment = read_environment(problem.table("environment"))};
  if (problem.has("scratch")) command.scratch = command.home / problem.text("scratch", required);
  if (command.words.empty() || std::ranges::contains(command.words, "")) {
    problem.refuse("command", "needs a program, and no empty word");
  }
  if (command.results_name == command.parameters_name)
    problem.refuse("results_file", "must differ from `parameters_file`");
  if (!problem.is_number("outputs")) {
    for (const std::string& name : command.outputs.all()) refuse_blanks(name, problem, "outputs");
  }
  if (files.are_at_hand()) require_files(command, problem);

  extend(files.inputs, command.placed_files());
  for (const std::string& word : command.words) {
    if (const std::optional<fs::path> file = command.file_named(word))
      files.inputs.push_back(*file);
  }
  add_solver(result, problem, command.outputs, [command] { return make_solver(command); }).command =
      command;
  return result;
}

}  // namespace ensgen::cases
