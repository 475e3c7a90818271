#include "farmed.hpp"

#include <format>
#include <iostream>

#include "command_line.hpp"
#include "exit_status.hpp"
#include "experiment/gpus.hpp"
#include "experiment/tasks.hpp"
#include "farm/worker.hpp"

namespace ensgen::drivers {
namespace {

void advise_on_idle_cores(const farm::World& world, const CommandLine& line) {
  const int cores = farm::cores_on_this_node();
  const int used = world.ranks_on_this_node() * narrow<int>(line.invocation.threads);
  if (2 * used > cores) return;
  std::cerr << std::format(
      "This run uses {} of the node's {} cores. For all of them: mpirun -n {} ensgen {} ...\n",
      used, cores, cores, line.command);
}

}  // namespace

int run_farmed(int argc, char** argv, const Master& master) {
  farm::World world;
  world.bind_gpus(experiment::visible_gpus());
  const auto make_work = [&](const Bytes& briefing) {
    return experiment::make_work(briefing, world.gpu());
  };
  if (!world.is_master()) {
    farm::serve(make_work);
    return 0;
  }
  farm::Farm farm(world, make_work);
  return exit_status_of([&] {
    const CommandLine line = parse_command_line({argv + 1, argv + argc});
    if (line.command != "generate" && line.command != "residual") advise_on_idle_cores(world, line);
    master(line.invocation, farm);
    std::cout.flush();
  });
}

}  // namespace ensgen::drivers
