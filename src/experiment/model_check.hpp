#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/case.hpp"
#include "experiment/plan.hpp"
#include "statistics/repeatability.hpp"
#include "store/journal.hpp"

namespace ensgen::experiment {

/// Keeps the solves of two models out of one journal. Watching a solver's files cannot see every
/// change, so one saved solve is repeated and compared, beside the run's first tasks. None of their
/// answers is saved unless it agrees. A difference is an InputError.
class ModelCheck {
 public:
  struct Solves {
    /// Where they are, for messages.
    std::string place;
    /// The folder of those that failed.
    std::filesystem::path failed;
    /// Whether an entry of the journal may be one of them.
    std::function<bool(const std::string& key)> include = [](const std::string&) { return true; };
    /// Called when they are first known to be of this model.
    std::function<void()> on_vouching = [] {};
  };

  /// Call it before the plan first runs.
  ModelCheck(const Case& spec, store::Journal& journal, Plan& plan, Solves solves);
  ModelCheck(const ModelCheck&) = delete;
  ModelCheck& operator=(const ModelCheck&) = delete;
  ~ModelCheck() = default;

  /// Call it after the last solve. It repeats the first if the solver's files changed meanwhile.
  void finish();

  /// A sentence for each time that solves were kept across a change, in any run.
  std::vector<std::string> notes() const;

  /// Whether the entry is one of this class's own.
  static bool owns(const std::string& key) { return key == "model" || key.starts_with("model/"); }

  /// Whether the journal has solves, and no check has vouched for them yet.
  static bool would_repeat_for_an_equation(const store::Journal& journal);

 private:
  /// Of the files, that is known to have happened.
  enum class Change : std::uint8_t { none, after_failure, during_run };

  std::optional<Record> solve_under(const std::string& key) const;
  std::vector<Record> first_solves() const;
  Record nearest_solve(std::span<const double> parameters) const;
  bool have_files_changed() const;
  void compare_new_servers();
  void begin_repeat(const std::vector<Record>& solves, Change change);
  void hold_answers();
  std::optional<Record> next_request(const Record& answer);
  void add_note(const std::string& kind, const std::string& text);
  void vouch();

  const Case* spec_;
  store::Journal* journal_;
  Plan* plan_;
  Solves solves_;
  std::optional<std::uint64_t> files_;

  // Of the repeat under way.
  std::vector<Record> saved_;  // the last is the one that is repeated
  std::unique_ptr<statistics::Repeatability> comparison_;
  Change change_ = Change::none;
};

}  // namespace ensgen::experiment
