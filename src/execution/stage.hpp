#pragma once

#include <cstddef>
#include <string>

namespace ensgen::execution {

// The stages that summaries count.
inline constexpr const char* solve_stage = "solves";
inline constexpr const char* reference_stage = "reference";
inline constexpr const char* training_stage = "trainings";

/// One kind of work in a run, such as its trainings.
struct Stage {
  std::string name;

  // In units that the user knows: solves or trainings, rather than tasks.
  std::size_t total = 0;
  std::size_t reused = 0;
  std::size_t computed = 0;

  // In estimated seconds, without what is reused.
  double work = 0;
  double work_done = 0;

  /// Measured, and added up over the ranks.
  double seconds = 0;
};

}  // namespace ensgen::execution
