#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/invocation.hpp"

namespace ensgen::drivers {

struct CommandLine {
  std::string command;
  /// Whether it starts MPI, and whether ranks beyond the first then get tasks.
  bool uses_mpi = true;
  bool shares_work = true;
  commands::Invocation invocation;
  /// Set if the user asked only for text: help or the version.
  std::optional<std::string> reply;
};

/// Takes the words after the program's name. Throws InputError.
CommandLine parse_command_line(const std::vector<std::string>& words);

}  // namespace ensgen::drivers
