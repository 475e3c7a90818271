#include <cstdlib>
#include <format>
#include <iostream>
#include <map>
#include <string_view>

#include "ensgen.hpp"
#include "exit_status.hpp"
#include "experiment/commands.hpp"
#include "experiment/gpus.hpp"
#include "experiment/tasks.hpp"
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
  throw InputError(std::format(
      "srun started {} separate copies of one rank each, not one run; use `srun --mpi=pmix` or "
      "mpirun. If each copy has its own --out, start it with `env -u SLURM_STEP_NUM_TASKS`",
      tasks));
}

void advise_on_cores(const farm::World& world, const CommandLine& line) {
  const int cores = farm::cores_on_this_node();
  const int used = world.ranks_on_this_node() * narrow<int>(line.invocation.threads);
  if (line.invocation.threads > 1 && used > cores) {
    std::cerr << std::format(
        "This run has {} threads on the node's {} cores, which slows it down; lower --threads.\n",
        used, cores);
  } else if (const int own = farm::cores_of_this_rank();
             std::cmp_less(own, line.invocation.threads)) {
    std::cerr << std::format(
        "A rank has {} threads but is bound to {} of the cores; start mpirun with --bind-to none, "
        "or srun with --cpus-per-task={}.\n",
        line.invocation.threads, own, line.invocation.threads);
  }
  if (2 * used > cores) return;
  std::cerr << std::format(
      "This run uses {} of the node's {} cores. For all of them: mpirun -n {} ensgen {} ...\n",
      used, cores, cores, line.command);
}

int run_farmed(const CommandLine& line) {
  using namespace experiment;
  const std::map<std::string, void (*)(const Invocation&, farm::Farm&)> masters{
      {"check", check}, {"estimate", estimate}, {"generate", generate}, {"residual", residual},
      {"solve", solve}, {"study", study},       {"tune", tune}};
  farm::World world;
  world.bind_gpus(experiment::visible_gpus());
  const auto make_work = [&](const Bytes& briefing) {
    return experiment::make_work(briefing, world.gpu(), world.rank());
  };
  if (!world.is_master()) {
    farm::serve(make_work);
    return 0;
  }
  farm::Farm farm(world, make_work);
  return exit_status_of([&] {
    if (!line.uses_mpi) throw InputError(std::format("use `ensgen {}` for that", line.command));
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
  experiment::linked_problem() = make;
  return drivers::launch(argc, argv, drivers::run_farmed);
}
