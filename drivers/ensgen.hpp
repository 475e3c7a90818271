#pragma once

// ensgen as a library: a Problem of your own on the farm, and the Wasserstein-1 solvers.

#include <functional>
#include <memory>

#include "core/problem.hpp"
#include "transport/w1.hpp"

namespace ensgen {

using MakeProblem = std::function<std::unique_ptr<Problem>()>;

/// The whole of a `main`, on every rank: it starts and ends MPI, does the command that the
/// arguments name, and returns the exit status. A case of the kind "linked" solves with what
/// `make` returns.
[[gnu::visibility("default")]] int run(int argc, char** argv, const MakeProblem& make = {});

}  // namespace ensgen
