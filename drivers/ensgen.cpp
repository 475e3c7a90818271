// `ensgen COMMAND ...` checks its arguments and becomes a program beside it, so that each command
// loads only the libraries that it needs, and help loads none.

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "exit_status.hpp"
#include "launch.hpp"

int main(int argc, char** argv) {
  using namespace ensgen::drivers;
  return launch(argc, argv, [argv](const CommandLine& line) {
    return exit_status_of([&] {
      const std::filesystem::path program =
          std::filesystem::read_symlink("/proc/self/exe")
              .replace_filename("ensgen-" + (line.uses_mpi ? "farm" : line.command));
      execv(program.c_str(), argv);
      throw std::system_error(errno, std::generic_category(), "cannot start " + program.string());
    });
  });
}
