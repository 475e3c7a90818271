#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/generator_spec.hpp"
#include "core/model.hpp"
#include "core/seed.hpp"
#include "sampling/inputs.hpp"

namespace ensgen::execution {

/// What becomes of a SolveFailure.
enum class OnFailure : std::uint8_t {
  raise,
  /// It is the task's answer, for `Executor::inspect_solve` to judge.
  report,
  /// Likewise, but a solve of a design goes on at freshly drawn inputs until one succeeds.
  replace,
};

/// What all of an executor's tasks work on, and all that it remembers belongs to. Every rank has
/// an equal one.
struct Setup {
  std::shared_ptr<Model> model;
  sampling::Inputs inputs;
  Generators generators;
  Seed seed{1};
  /// Stands for the model in the keys of its solves.
  std::string model_name = "full";
  OnFailure on_failure = OnFailure::raise;
  /// Solves that were done elsewhere, and take the place of all others. Only the master has them.
  std::shared_ptr<const Solves> snapshots;
};

/// What an algorithm will ask of an executor, from its options alone.
struct Demand {
  /// At the most, and how many of those are saved one by one.
  std::size_t solves = 0;
  std::size_t saved = 0;
  /// The solutions that the master holds at once, and that one generator learns from.
  std::size_t held = 0;
  std::size_t learnt = 0;
  /// The vectors of a solution's length that its results hold.
  std::size_t written = 0;
};

}  // namespace ensgen::execution
