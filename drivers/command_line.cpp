#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <format>
#include <sstream>
#include <string_view>

#include <boost/program_options.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensgen::drivers {
namespace {

namespace po = boost::program_options;

struct Command {
  std::string_view name;
  std::string_view purpose;
  std::string_view arguments;
  const char* out;
  std::string_view example;
  bool takes_parameters = false;
};

constexpr std::array commands{
    Command{.name = "solve",
            .purpose = "Solve the case's problem for each row of a table of parameters",
            .arguments = "CASE --parameters P.csv --out U.csv",
            .out = "the file for the solutions, .csv or .h5",
            .example = "ensgen solve jobs/quick.toml --parameters jobs/parameters.csv --out u.h5",
            .takes_parameters = true},
    Command{.name = "study",
            .purpose = "Train generators on datasets of growing size, and compare their errors",
            .arguments = "CASE --out DIR",
            .out = "the run's folder; running again continues it",
            .example = "mpirun -n 4 ensgen study jobs/quick.toml --out runs/quick --set seed=7"},
};

std::string overview() {
  std::string text = "Usage: [mpirun -n RANKS] ensgen COMMAND ...\n\nCommands:\n";
  for (const Command& command : commands) {
    text += std::format("  {:<8}{}\n", command.name, command.purpose);
  }
  return text +
         "\n`ensgen COMMAND --help` lists its options. `ensgen --version` gives the version.\n";
}

const Command& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw InputError(std::format("`{}` is not a command; the commands are {}", name, listed(names)));
}

po::options_description options_of(const Command& command) {
  po::options_description options("Options", 100);
  auto add = options.add_options();
  if (command.takes_parameters) {
    add("parameters", po::value<std::string>()->required()->value_name("FILE"),
        "a header of parameter names, then a row for each sample");
  }
  add("out", po::value<std::string>()->required()->value_name("PATH"), command.out);
  add("set", po::value<std::vector<std::string>>()->value_name("KEY=VALUE"),
      "override a key of the case; the value is TOML; repeatable");
  add("threads", po::value<int>()->default_value(1)->value_name("N"),
      "threads on each rank; more ranks are usually faster");
  add("help,h", "show this text");
  return options;
}

std::string help(const Command& command) {
  std::ostringstream text;
  text << std::format("{}.\n\nUsage: ensgen {} {} [options]\n\n", command.purpose, command.name,
                      command.arguments)
       << options_of(command)
       << "\nPETSc's options, such as -ksp_type cg -pc_type hypre, override the linear solver.\n"
       << std::format("\nExample:\n  {}\n", command.example);
  return text.str();
}

/// Moves PETSc's options, with their values, out of `words` and behind those of PETSC_OPTIONS.
/// Only its known prefixes count, so that a mistyped option of ours is still refused.
std::string take_petsc_options(std::vector<std::string>& words) {
  constexpr std::array prefixes{"-ksp_", "-pc_",  "-mat_", "-mg_",
                                "-sub_", "-log_", "-info", "-options_"};
  const char* inherited = std::getenv("PETSC_OPTIONS");
  std::string options = inherited != nullptr ? inherited : "";
  std::vector<std::string> ours;
  bool after_petsc_option = false;
  for (const std::string& word : words) {
    const bool is_petsc_option =
        std::ranges::any_of(prefixes, [&](const char* prefix) { return word.starts_with(prefix); });
    const bool is_value = !word.starts_with('-') || std::isdigit(word[1]) != 0;
    if (is_petsc_option || (after_petsc_option && is_value && !word.ends_with(".toml"))) {
      options += (options.empty() ? "" : " ") + word;
    } else {
      ours.push_back(word);
    }
    after_petsc_option = is_petsc_option;
  }
  words = ours;
  return options;
}

CommandLine parse_arguments(const Command& command, std::vector<std::string> words) {
  CommandLine line{.command = std::string(command.name)};
  experiment::Invocation& invocation = line.invocation;
  invocation.petsc_options = take_petsc_options(words);

  po::options_description options = options_of(command);
  options.add_options()("case", po::value<std::string>());
  po::variables_map values;
  po::store(po::command_line_parser(words)
                .options(options)
                .positional(po::positional_options_description().add("case", 1))
                .run(),
            values);
  if (values.contains("help")) return {.reply = help(command)};
  if (!values.contains("case")) throw po::error("the case file is missing");
  po::notify(values);

  invocation.case_file = values["case"].as<std::string>();
  invocation.out = values["out"].as<std::string>();
  invocation.threads = values["threads"].as<int>();
  if (command.takes_parameters) invocation.parameters = values["parameters"].as<std::string>();
  if (values.contains("set")) invocation.overrides = values["set"].as<std::vector<std::string>>();
  if (invocation.out.empty()) throw po::error("--out is empty");
  if (invocation.threads < 1 || invocation.threads > 1024) {
    throw po::error(std::format("--threads must be from 1 to 1024, not {}", invocation.threads));
  }
  return line;
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& words) {
  if (words.empty()) throw InputError("a command is missing\n" + overview());
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help") return {.reply = overview()};
  if (first == "--version") return {.reply = "ensgen " ENSGEN_VERSION "\n"};

  const Command& command = find_command(first);
  try {
    return parse_arguments(command, {words.begin() + 1, words.end()});
  } catch (const po::error& error) {
    throw InputError(
        std::format("{}\nUsage: ensgen {} {}", error.what(), command.name, command.arguments));
  }
}

}  // namespace ensgen::drivers
