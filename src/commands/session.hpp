#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "execution/farm_executor.hpp"
#include "resume/migration.hpp"
#include "resume/model_check.hpp"

namespace ensgen::commands {

/// A journal with the executor that fills it from the farm. The case must outlive it.
class Session {
 public:
  struct Places {
    /// For messages.
    std::string name;
    std::filesystem::path journal;
    std::filesystem::path failed;
    std::filesystem::path status;
  };

  /// Briefs the ranks.
  Session(const cases::Case& spec, execution::Setup setup, const std::string& petsc_options,
          std::size_t planned_solves, farm::Farm& farm, Places places);

  /// For a migration.
  resume::Continuation continuation() { return {journal_, *spec_, executor_, name_, failed_}; }

  store::Journal& journal() { return journal_; }
  execution::FarmExecutor& executor() { return executor_; }

  /// Watches a user's solver for failures and changes. Call it once the journal is known to be this
  /// case's.
  void watch_solver(bool can_leave_out);

  /// Call it after the last task. Returns the case's notes, and those on its solver.
  std::vector<std::string> finish();

 private:
  const cases::Case* spec_;
  std::string name_;
  std::filesystem::path failed_;
  store::Journal journal_;
  execution::FarmExecutor executor_;
  std::unique_ptr<resume::ModelCheck> model_check_;
};

}  // namespace ensgen::commands
