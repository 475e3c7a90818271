#pragma once

#include <functional>

#include "experiment/invocation.hpp"
#include "farm/farm.hpp"

namespace ensgen::drivers {

using Master = std::function<void(const experiment::Invocation&, farm::Farm&)>;

/// The `main` of a command that runs on the farm: `master` on rank 0, and a worker on the others.
int run_farmed(int argc, char** argv, const Master& master);

}  // namespace ensgen::drivers
