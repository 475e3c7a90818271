#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include <boost/program_options.hpp>

#include "core/format.hpp"
#include "core/text.hpp"

namespace ensgen::drivers {
namespace {

namespace po = boost::program_options;

using commands::Invocation;
using AddOption = po::options_description_easy_init;

/// Boost would split a path at its blanks.
po::typed_value<std::string>* path_into(std::filesystem::path& target) {
  return po::value<std::string>()->notifier([&target](const std::string& text) { target = text; });
}

template <class Target>
po::typed_value<std::int64_t>* count_into(Target& target, const std::string& option,
                                          std::int64_t most) {
  return po::value<std::int64_t>()->value_name("N")->notifier([=, &target](std::int64_t count) {
    if (count < 1 || count > most) {
      throw po::error(formatted("--{} must be from 1 to {}, not {}", option, most, count));
    }
    target = static_cast<std::size_t>(count);
  });
}

void solve_options(AddOption& add, Invocation& into) {
  add("parameters", path_into(into.parameters)->required()->value_name("FILE"),
      "a header of parameter names, then a row for each sample");
}

constexpr std::int64_t billion = 1'000'000'000;

void model_options(AddOption& add, Invocation& into) {
  const auto set_generator = [&into](const std::string& name) { into.generator = name; };
  add("generator", po::value<std::string>()->notifier(set_generator)->value_name("NAME"),
      "which generator, if the folder has several");
  add("size", count_into(into.size, "size", billion),
      "the size of the model's training set; by default the largest");
  add("dataset", count_into(into.dataset, "dataset", billion),
      "the model's dataset; by default the first");
}

void generate_options(AddOption& add, Invocation& into) {
  add("count", count_into(into.count, "count", billion)->required(), "the number of samples");
  model_options(add, into);
}

void w1_options(AddOption& add, Invocation& into) {
  transport::Options& options = into.transport;
  const auto set_method = [&options](const std::string& name) {
    if (folded(name) == "fourier") {
      options.method = transport::Method::fourier;
    } else if (folded(name) != "grid") {
      throw po::error(formatted("--method must be grid or fourier, not {}", name));
    }
  };
  const auto set_tolerance = [&options](double gap) {
    const bool valid = gap > 0 && gap < 1;
    if (!valid) throw po::error(formatted("--tolerance must lie between 0 and 1, not {}", gap));
    options.tolerance = gap;
  };
  add("periodic", po::bool_switch(&options.periodic), "on the circle or the torus");
  add("method", po::value<std::string>()->notifier(set_method)->value_name("NAME"),
      "grid (the default), or the thesis's fourier");
  add("tolerance", po::value<double>()->notifier(set_tolerance)->value_name("GAP"),
      "the relative gap between the grid method's bounds; 1e-4 by default");
  add("modes", count_into(options.modes, "modes", 1'000'000),
      "the Fourier method's modes along each axis");
  add("json", po::bool_switch(&into.json), "print one JSON object");
}

void init_options(AddOption& add, Invocation& into) {
  add("kind", po::value(&into.kind)->default_value("square")->value_name("NAME"),
      "square, mesh, command, umbridge or snapshots");
}

void check_options(AddOption& add, Invocation& into) {
  add("try", po::bool_switch(&into.try_solve), "run a solver of your own once, and time it");
}

/// What a command works on.
enum class Subject : std::uint8_t { case_file, run_folder, new_file, grids };

/// Where it works: on every rank, on the first of an MPI job, or without MPI and without a case.
enum class Runs : std::uint8_t { on_the_farm, on_the_master, alone };

struct Command {
  std::string_view name;
  std::string_view purpose;
  Subject subject = Subject::case_file;
  Runs runs = Runs::on_the_farm;
  std::string_view arguments;
  const char* out = nullptr;
  std::string_view example;
  void (*own_options)(AddOption&, Invocation&) = nullptr;

  bool has_case() const { return runs != Runs::alone; }
};

constexpr std::array commands{
    Command{.name = "init",
            .purpose = "Write a commented case to start from",
            .subject = Subject::new_file,
            .runs = Runs::alone,
            .arguments = "[CASE]",
            .example = "ensgen init mine.toml --kind command",
            .own_options = init_options},
    Command{.name = "check",
            .purpose = "Validate a case, and predict its solves, time, memory and disk",
            .runs = Runs::on_the_master,
            .arguments = "CASE",
            .example = "ensgen check jobs/cookies.toml --set problem.mesh.cells=400",
            .own_options = check_options},
    Command{.name = "solve",
            .purpose = "Solve the case's problem for each row of a table of parameters",
            .arguments = "CASE --parameters P.csv --out U.csv",
            .out = "the file for the solutions, .csv or .h5",
            .example = "ensgen solve jobs/quick.toml --parameters jobs/parameters.csv --out u.h5",
            .own_options = solve_options},
    Command{.name = "study",
            .purpose = "Train generators on datasets of growing size, and compare their errors",
            .arguments = "CASE --out DIR",
            .out = "the run's folder; running again continues it",
            .example = "mpirun -n 4 ensgen study jobs/quick.toml --out runs/quick --set seed=7"},
    Command{.name = "estimate",
            .purpose = "Estimate statistics of the solution, with intervals, from few solves",
            .arguments = "CASE --out DIR",
            .out = "the run's folder; running again continues it",
            .example = "mpirun -n 4 ensgen estimate jobs/field.toml --out runs/field "
                       "--set estimate.tolerance=2e-4"},
    Command{.name = "generate",
            .purpose = "Write an ensemble from a generator that a study or an estimate saved",
            .subject = Subject::run_folder,
            .runs = Runs::on_the_master,
            .arguments = "DIR --count L --out FILE",
            .out = "the file for the samples, .csv or .h5",
            .example = "ensgen generate runs/field --count 10000 --out ensemble.h5",
            .own_options = generate_options},
    Command{.name = "tune",
            .purpose = "Search for the settings with which a generator fits held-out solves best",
            .arguments = "CASE --out DIR",
            .out = "the run's folder; running again continues it",
            .example =
                "mpirun -n 4 ensgen tune jobs/quick.toml --out runs/tune --set tune.generator=gan"},
    Command{.name = "residual",
            .purpose = "Measure how well a run's generators satisfy the PDE",
            .subject = Subject::run_folder,
            .runs = Runs::on_the_master,
            .arguments = "DIR",
            .example = "ensgen residual runs/quick --size 400",
            .own_options = model_options},
    Command{.name = "report",
            .purpose = "Rebuild a run's report.html, figures and fields.xdmf",
            .subject = Subject::run_folder,
            .runs = Runs::alone,
            .arguments = "DIR",
            .example = "ensgen report runs/field"},
    Command{.name = "w1",
            .purpose = "Compute the Wasserstein-1 distance between two grids of masses",
            .subject = Subject::grids,
            .runs = Runs::alone,
            .arguments = "A.csv B.csv",
            .out = "a file for the transport density, potential and flux, .csv or .h5",
            .example = "ensgen w1 a.csv masses.h5:/b --tolerance 1e-3 --json",
            .own_options = w1_options},
};

std::string overview() {
  std::string text = "Usage: [mpirun -n RANKS] ensgen COMMAND ...\n\nCommands:\n";
  for (const Command& command : commands) {
    text += formatted("  {:<10}{}\n", command.name, command.purpose);
  }
  return text +
         "\nTo begin:\n  ensgen init case.toml\n  ensgen check case.toml\n  mpirun -n 4 ensgen "
         "estimate case.toml --out run\n"
         "\n`ensgen COMMAND --help` lists its options. `ensgen --version` gives the version.\n";
}

const Command& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  if (const std::string meant = closest(name, names); !meant.empty()) {
    throw input_error("`{}` is not a command; did you mean `{}`?", name, meant);
  }
  throw input_error("`{}` is not a command; the commands are {}", name, listed(names));
}

/// Notifying them fills `into`.
po::options_description options_of(const Command& command, Invocation& into) {
  po::options_description options("Options", 100);
  AddOption add = options.add_options();
  if (command.own_options != nullptr) command.own_options(add, into);
  if (command.out != nullptr) {
    auto* const out = path_into(into.out)->value_name("PATH");
    add("out", command.has_case() ? out->required() : out, command.out);
  }
  if (command.has_case()) {
    add("set", po::value(&into.overrides)->value_name("KEY=VALUE"),
        "override a key of the case; the value is TOML; repeatable");
  }
  add("threads", count_into(into.threads, "threads", 1024)->default_value(1),
      "threads on each rank; more ranks are usually faster");
  add("help,h", "show this text");
  return options;
}

std::string help(const Command& command) {
  Invocation unused;
  std::ostringstream text;
  text << formatted("{}.\n\nUsage: ensgen {} {} [options]\n\n", command.purpose, command.name,
                    command.arguments)
       << options_of(command, unused);
  if (command.subject == Subject::case_file) {
    text << "\nPETSc's options, such as -ksp_type cg -pc_type hypre, override the linear solver.\n";
  }
  text << formatted("\nExample:\n  {}\n", command.example);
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

void check_w1(const Invocation& invocation, const po::variables_map& values) {
  const bool fourier = invocation.transport.method == transport::Method::fourier;
  if (invocation.grids.size() != 2) throw po::error("it takes two grids");
  if (values.contains("modes") && !fourier) throw po::error("--modes needs --method fourier");
}

CommandLine parse_arguments(const Command& command, std::vector<std::string> words) {
  CommandLine line{.command = std::string(command.name),
                   .uses_mpi = command.has_case(),
                   .shares_work = command.runs == Runs::on_the_farm};
  Invocation& invocation = line.invocation;
  invocation.petsc_options = take_petsc_options(words);

  po::options_description options = options_of(command, invocation);
  const bool of_grids = command.subject == Subject::grids;
  if (!of_grids) {
    options.add_options()("case", path_into(invocation.subject));
  } else {
    options.add_options()("case", po::value(&invocation.grids));
  }
  po::variables_map values;
  po::store(po::command_line_parser(words)
                .options(options)
                .positional(po::positional_options_description().add("case", of_grids ? -1 : 1))
                .run(),
            values);
  if (values.contains("help")) return {.reply = help(command)};
  if (!of_grids && command.subject != Subject::new_file && !values.contains("case")) {
    throw po::error(command.subject == Subject::run_folder ? "the run's folder is missing"
                                                           : "the case file is missing");
  }
  po::notify(values);
  if (of_grids) check_w1(invocation, values);
  if (values.contains("out") && invocation.out.empty()) throw po::error("--out is empty");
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
  } catch (const po::unknown_option& error) {
    Invocation unused;
    const po::options_description known = options_of(command, unused);
    const auto names =
        mapped(known.options(), [](const auto& option) { return "--" + option->long_name(); });
    const std::string given = error.get_option_name();
    const std::string meant = closest(given.substr(0, given.find('=')), names);
    throw input_error(
        "{}; {}", error.what(),
        meant.empty() ? "the options are " + listed(names) : "did you mean " + meant + '?');
  } catch (const po::error& error) {
    throw input_error("{}\nUsage: ensgen {} {}", error.what(), command.name, command.arguments);
  }
}

}  // namespace ensgen::drivers
