// `ensgen init` writes a commented case.

#include <fstream>
#include <iostream>
#include <map>

#include "command_line.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "exit_status.hpp"

namespace {

constexpr std::string_view opening =
    R"(# An ensgen case. Paths are relative to this file, and every key that is left out has a default.
#
#   ensgen check CASE
#   mpirun -n 4 ensgen estimate CASE --out run
#
# A distribution is one of:
#   { kind = "uniform", min = 0, max = 1 }        { kind = "log-uniform", min = 1e-3, max = 1 }
#   { kind = "normal", mean = 0, std = 1 }        { kind = "log-normal", mean = 2, std = 1 }
#   { kind = "beta", alpha = 2, beta = 3 }        { kind = "gamma", shape = 2, scale = 1 }
#   { kind = "triangular", min = 0, mode = 1, max = 3 }
#   { kind = "truncated-normal", mean = 1, std = 1, min = 0 }
#   { kind = "samples", file = "samples.csv" }

seed = 1

)";

constexpr std::string_view square = R"(# -div(D grad u) = source on the unit square.
[problem]
mesh = { cells = 32 }                    # add dimension = 3 for a cube
dirichlet = { left = 1.0, right = 0.0 }  # other sides have no flux
source = 0.0

[problem.coefficient]
kind = "blocks"                          # or "regions" or "lognormal-field"
blocks = [2, 2]                          # the parameters D1 to D4
distribution = { kind = "log-uniform", min = 1e-3, max = 1.0 }

[estimate.quantities]
outflow = { kind = "flux", boundary = "right" }
)";

constexpr std::string_view mesh =
    R"(# -div(D grad u) = source on a Gmsh mesh. Names are those of its physical groups, or their tags.
# Each value is a number or a distribution. `ensgen check` lists the names if one is wrong.
[problem]
mesh = { file = "part.msh" }
dirichlet = { inlet = 1.0, outlet = 0.0 }
# flux = { wall = -0.5 }                 # outward; other boundaries have none
# source = { rock = 1.0 }

[problem.coefficient.regions]
rock = 2.5
"fault zone" = { kind = "log-uniform", min = 1e-4, max = 1e-2 }

[estimate.quantities]
outflow = { kind = "flux", boundary = "outlet" }
)";

constexpr std::string_view command =
    R"(# A driver for Dakota's file interface. It gets the names of a parameters file and a results file.
[problem]
kind = "command"
command = ["python3", "model.py"]        # run without a shell; `ensgen check --try` runs it once
outputs = ["y"]                          # or their number
timeout = 600                            # seconds
# templates = ["input.dat"]              # copied into each evaluation's folder
)";

constexpr std::string_view umbridge = R"(# UM-Bridge servers. Run one rank for each.
[problem]
kind = "umbridge"
url = ["http://localhost:4242"]
# model = "forward"                      # if a server has several
# config = { level = 2 }
)";

constexpr std::string_view snapshots =
    R"(# Solves that were done already: a row each, with a column for each parameter and each output.
[problem]
kind = "snapshots"
file = "runs.csv"                        # or HDF5, with /parameters and /solutions
# outputs = ["y"]                        # by default, all the other columns
)";

constexpr std::string_view parameters = R"(
[[parameter]]
name = "x1"
distribution = { kind = "uniform", min = 0.0, max = 1.0 }

[[parameter]]
name = "x2"
distribution = { kind = "normal", mean = 0.0, std = 1.0 }

# [[correlation]]
# parameters = ["x1", "x2"]
# coefficient = 0.5
)";

constexpr std::string_view closing = R"(
[estimate]
# solves = 128                           # a budget
# tolerance = 1e-4                       # or stop at this half-width of the mean
quantiles = [0.05, 0.5, 0.95]
# sensitivity = true                     # Sobol indices

[study]
# sizes = [100, 200, 300]                # of the training sets
generators = ["beta-vae"]
)";

void init(const ensgen::commands::Invocation& invocation) {
  const std::map<std::string, std::string> problems{
      {"square", std::string(square)},
      {"mesh", std::string(mesh)},
      {"command", std::string(command).append(parameters)},
      {"umbridge", std::string(umbridge).append(parameters)},
      {"snapshots", std::string(snapshots).append(parameters)}};
  const auto problem = problems.find(ensgen::folded(invocation.kind));
  if (problem == problems.end()) {
    throw ensgen::InputError(ensgen::formatted(
        "--kind must be square, mesh, command, umbridge or snapshots, not {}", invocation.kind));
  }
  const std::string name = invocation.subject.empty() ? "case.toml" : invocation.subject.string();
  if (std::error_code absent; std::filesystem::exists(name, absent)) {
    throw ensgen::InputError(name + " is there already; give another name");
  }
  std::ofstream file(name);
  file << opening << problem->second << closing;
  if (!file.flush()) throw ensgen::InputError("cannot write " + name);
  std::cout << ensgen::formatted("Wrote {0}. Next: ensgen check {0}\n", name);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace ensgen::drivers;
  return exit_status_of([&] { init(parse_command_line({argv + 1, argv + argc}).invocation); });
}
