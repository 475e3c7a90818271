#pragma once

#include <vector>

#include "execution/farm_executor.hpp"
#include "resume/identity.hpp"

// All that knows format 1. Each function does nothing to a journal of the present format. The old
// journal stays as it is until the new one is whole and on disk, and also if the case is refused.

namespace ensgen::resume {

/// For the journal of a run's folder.
void migrate_run(store::Journal& journal, const Identity& now, const cases::Case& spec,
                 execution::FarmExecutor& executor);

/// For that of `ensgen solve`, which has these rows to solve. `model` is the `model_digest`.
void migrate_rows(store::Journal& journal, const std::vector<execution::Solve>& rows, Seed model,
                  const cases::Case& spec, execution::FarmExecutor& executor);

}  // namespace ensgen::resume
