#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "execution/farm_executor.hpp"
#include "resume/identity.hpp"

// All that knows format 1. Each function does nothing to a journal of the present format. The old
// journal stays as it is until the new one is whole and on disk, and also if the case is refused.

namespace ensgen::resume {

/// A journal that is to be continued by a case.
struct Continuation {
  store::Journal& journal;
  const cases::Case& spec;
  execution::FarmExecutor& executor;
  /// Where the solves are, for messages, and the folder of those that failed.
  std::string place;
  std::filesystem::path failed;
};

/// For the journal of a run's folder.
void migrate_run(const Continuation& run, const Identity& now);

/// For that of `ensgen solve`, which has these rows to solve. `model` is the `model_digest`.
void migrate_rows(const Continuation& run, const std::vector<execution::Solve>& rows, Seed model);

}  // namespace ensgen::resume
