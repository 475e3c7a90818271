#include "launch.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "core/format.hpp"
#include "exit_status.hpp"
#include "farm/stop.hpp"

namespace ensgen::drivers {
namespace {

/// The rank that mpirun or srun gave this process, or null.
const char* launched_rank() {
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (const char* rank = std::getenv(name)) return rank;
  }
  return nullptr;
}

/// Sets a variable for ensgen alone: a solver of the user's does not inherit it.
void set_own(const char* name, const std::string& value, bool replaces = false) {
  const char* const before = std::getenv(name);
  if (before != nullptr && (!replaces || before == value)) return;
  setenv(name, value.c_str(), 1);
  const char* const own = std::getenv("ENSGEN_OWN_VARIABLES");
  setenv("ENSGEN_OWN_VARIABLES", formatted("{}:{}", own != nullptr ? own : "", name).c_str(), 1);
}

/// Libraries read these as they load, which is why they are set here.
void prepare_environment(std::size_t threads) {
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    set_own(name, std::to_string(threads), true);
  }
  // Without it, MKL's last digits may depend on where an array happens to lie.
  set_own("MKL_CBWR", "AUTO");
  if (launched_rank() == nullptr && std::getenv("SLURM_STEP_ID") == nullptr) {
    // A lone rank talks to nobody, and probing for networks takes seconds.
    set_own("OMPI_MCA_pml", "ob1");
    set_own("OMPI_MCA_btl", "self");
    set_own("UCX_MEM_EVENTS", "no");
  }
}

}  // namespace

int launch(int argc, char** argv, const std::function<int(const CommandLine&)>& go_on) {
  farm::hold_stop_signal();
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.

  // Every rank reads the same words, so one speaks for all. The others must not end with an
  // error, or the launcher might kill that one first.
  const bool speaks = launched_rank() == nullptr || std::string_view(launched_rank()) == "0";
  if (!speaks) std::cerr.setstate(std::ios::failbit);
  CommandLine line;
  const int status =
      exit_status_of([&] { line = parse_command_line({argv + std::min(argc, 1), argv + argc}); });
  std::cerr.clear();
  if (!speaks && (status != 0 || line.reply || !line.uses_mpi)) return 0;
  if (line.reply) return exit_status_of([&] { std::cout << *line.reply; });
  if (status != 0) return status;
  prepare_environment(line.invocation.threads);
  return go_on(line);
}

}  // namespace ensgen::drivers
