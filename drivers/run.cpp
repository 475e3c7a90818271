#include <cstdlib>
#include <iostream>
#include <map>
#include <string_view>

#include "case/linked_problem.hpp"
#include "commands/commands.hpp"
#include "commands/gpus.hpp"
#include "core/format.hpp"
#include "ensgen.hpp"
#include "exit_status.hpp"
#include "farm/worker.hpp"
#include "fem/session.hpp"
#include "launch.hpp"

namespace ensgen::drivers {
namespace {

/// A launcher that does not speak MPI's protocol starts copies that each believe they are alone.
void refuse_separate_copies(const farm::World& world) {
  // mpirun's ranks may inherit the step of its daemons, and a shell on a terminal is one task.
  if (world.size() > 1 || std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr ||
      std::getenv("SLURM_PTY_PORT") != nullptr) {
    return;
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks == nullptr || std::string_view(tasks) == "1") return;
  throw input_error(
      "srun started {} separate copies of one rank each, not one run; use `srun --mpi=pmix` or "
      "mpirun. If each copy has its own --out, start it with `env -u SLURM_STEP_NUM_TASKS`",
      tasks);
}

void advise_on_cores(const farm::World& world, const CommandLine& line) {
  const int cores = farm::cores_on_this_node();
  const int used = world.ranks_on_this_node() * narrow<int>(line.invocation.threads);
  if (line.invocation.threads > 1 && used > cores) {
    std::cerr << formatted(
        "This run has {} threads on the node's {} cores, which slows it down; lower --threads.\n",
        used, cores);
  } else if (const int own = farm::cores_of_this_rank();
             std::cmp_less(own, line.invocation.threads)) {
    std::cerr << formatted(
        "A rank has {} threads but is bound to {} of the cores; start mpirun with --bind-to none, "
        "or srun with --cpus-per-task={}.\n",
        line.invocation.threads, own, line.invocation.threads);
  }
  if (2 * used > cores) return;
  std::cerr << formatted(
      "This run uses {} of the node's {} cores. For all of them: mpirun -n {} ensgen {} ...\n",
      used, cores, cores, line.command);
}

int run_farmed(const CommandLine& line) {
  using namespace commands;
  const std::map<std::string, void (*)(const Invocation&, farm::Farm&)> masters{
      {"check", check},       {"estimate", commands::estimate},
      {"generate", generate}, {"residual", residual},
      {"solve", solve},       {"study", commands::study},
      {"tune", tune}};

  const farm::Mpi mpi;
  farm::World world(MPI_COMM_WORLD);
  world.bind_gpus(commands::visible_gpus());
  const auto make_work = [&](const Bytes& briefing) {
    return commands::make_work(briefing, world.gpu(), world.rank());
  };
  if (!world.is_master()) {
    farm::serve(world, make_work);
    return 0;
  }
  farm::Farm farm(world, make_work);
  return exit_status_of([&] {
    if (!line.uses_mpi) throw input_error("use `ensgen {}` for that", line.command);
    refuse_separate_copies(world);
    if (line.shares_work) advise_on_cores(world, line);
    Invocation invocation = line.invocation;
    invocation.petsc_options = fem::expanded_options(invocation.petsc_options);
    masters.at(line.command)(invocation, farm);
  });
}

}  // namespace
}  // namespace ensgen::drivers

int ensgen::run(int argc, char** argv, const MakeProblem& make) {
  cases::linked_problem() = make;
  return drivers::launch(argc, argv, drivers::run_farmed);
}
