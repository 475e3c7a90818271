// `ensgen COMMAND ...` checks its arguments and becomes the program ensgen-COMMAND beside it, so
// that each command loads only the libraries that it needs, and help loads none.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "command_line.hpp"
#include "exit_status.hpp"
#include "farm/stop.hpp"

namespace {

/// The rank that mpirun or srun gave this process, or null.
const char* launched_rank() {
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (const char* rank = std::getenv(name)) return rank;
  }
  return nullptr;
}

/// Libraries read these as they load, which is why they are set here.
void prepare_environment(std::size_t threads) {
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    setenv(name, std::to_string(threads).c_str(), 1);
  }
  // Without it, MKL's last digits may depend on where an array happens to lie.
  setenv("MKL_CBWR", "AUTO", 0);
  if (launched_rank() == nullptr && std::getenv("SLURM_STEP_ID") == nullptr) {
    // A lone rank talks to nobody, and probing for networks takes seconds.
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("UCX_MEM_EVENTS", "no", 0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  ensgen::farm::hold_stop_signal();
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.

  // Every rank reads the same words, so one speaks for all. The others must not end with an
  // error, or the launcher might kill that one first.
  const bool speaks = launched_rank() == nullptr || std::string_view(launched_rank()) == "0";
  if (!speaks) std::cerr.setstate(std::ios::failbit);

  const int status = ensgen::drivers::exit_status_of([&] {
    const auto line = ensgen::drivers::parse_command_line({argv + std::min(argc, 1), argv + argc});
    if (line.reply) {
      if (speaks) std::cout << *line.reply;
      return;
    }
    if (!line.uses_mpi && !speaks) return;  // It has no work to share.
    prepare_environment(line.invocation.threads);
    const std::filesystem::path program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("ensgen-" + line.command);
    execv(program.c_str(), argv);
    std::cerr.clear();
    throw std::system_error(errno, std::generic_category(), "cannot start " + program.string());
  });
  return std::cerr.fail() ? 0 : status;
}
