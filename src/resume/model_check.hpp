#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "case/problem_case.hpp"
#include "execution/farm_executor.hpp"
#include "resume/repeat.hpp"

namespace ensgen::resume {

/// The digest of a command's files when its solves were last known to be of one model.
struct KnownFiles {
  static constexpr const char* key = "check/files";
  std::uint64_t digest;
};

/// Throws the InputError for a command whose files have changed.
[[noreturn]] void refuse_changed_files(const std::string& place);

/// Keeps the solves of two versions of a user's solver out of one journal. Watching its files
/// cannot see every change, so one saved solve is repeated and compared, beside the run's first
/// tasks. None of their answers is saved unless it agrees. A difference is an InputError.
class ModelCheck {
 public:
  /// Make it before the executor first runs. `place` is where the solves are, for messages, and
  /// `failed` the folder of those that failed.
  ModelCheck(const cases::UserSolver& solver, store::Journal& journal,
             execution::FarmExecutor& executor, std::string place, std::filesystem::path failed);
  ModelCheck(const ModelCheck&) = delete;
  ModelCheck& operator=(const ModelCheck&) = delete;
  ~ModelCheck() = default;

  /// Call it after the last solve. It repeats the first if the solver's files changed meanwhile.
  /// Returns a sentence for each time that solves were kept across a change, in any run.
  std::vector<std::string> finish();

 private:
  /// Of the files, that is known to have happened.
  enum class Change : std::uint8_t { none, after_failure, during_run };

  bool is_solve(const std::string& key) const;
  std::vector<execution::Solved> first_solves() const;
  execution::Solved nearest_solve(std::span<const double> parameters) const;
  bool have_files_changed() const;
  void compare_new_servers();
  void begin_repeat(Change change, std::optional<execution::Solved> preferred = {});
  std::optional<execution::Solve> next_repeat(const execution::Solved& answer);
  void add_note(std::string_view prefix, const std::string& text);
  void record_files();

  const cases::UserSolver* solver_;
  store::Journal* journal_;
  execution::FarmExecutor* executor_;
  std::string place_;
  std::filesystem::path failed_;
  std::optional<std::uint64_t> files_;
  std::unique_ptr<Repeat> repeat_;
  Change change_ = Change::none;
};

}  // namespace ensgen::resume
