#pragma once

#include <functional>

#include "command_line.hpp"

namespace ensgen::drivers {

/// The first steps of any rank, before MPI or a maths library runs. It gives help or refuses a bad
/// command line, or else prepares the signals and the environment and returns what `go_on` does.
int launch(int argc, char** argv, const std::function<int(const CommandLine&)>& go_on);

}  // namespace ensgen::drivers
