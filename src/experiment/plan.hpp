#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/record.hpp"
#include "experiment/progress.hpp"
#include "farm/farm.hpp"
#include "store/journal.hpp"

namespace ensgen::experiment {

// The stages that summaries count.
inline constexpr const char* solve_stage = "solves";
inline constexpr const char* reference_stage = "reference";
inline constexpr const char* training_stage = "trainings";

/// Tasks of one kind, numbered from 0, whose answers belong in the journal.
struct Step {
  std::string stage;
  std::size_t count = 1;
  /// A rough time for one task.
  double seconds = 0;
  /// Names everything that the answer depends on, beyond the journal's own problem and seed.
  std::function<std::string(std::size_t task)> key;
  /// Called from any thread, once the step that this one waits for is in the journal.
  std::function<Record(std::size_t task)> request;
  /// How much a task counts for in its stage.
  std::function<std::size_t(std::size_t task)> units = [](std::size_t) { return 1; };
  /// See farm::Job.
  bool on_gpu = false;
  /// Optional. Sees each answer first, and returns an error if it is no result. Such an answer is
  /// not saved, and steps that wait for this one do not start. The other tasks go on.
  std::function<std::exception_ptr(std::size_t task, const Bytes& answer)> vet;
};

/// Tasks, one after another, that must pass before any other answer is saved.
struct Precondition {
  Record request;
  /// Takes each answer. It gives the next request, or none if all is well, or throws.
  std::function<std::optional<Record>(const Record& answer)> next;
};

/// Brings a journal up to date. Tasks that it lacks go to the farm, and each answer is saved as it
/// arrives, so starting a run and continuing one are the same thing. A task that was
/// cut short goes on from the last checkpoint that it offered through its Tick.
class Plan {
 public:
  using StepId = std::size_t;

  /// Progress goes to standard error, and to the status file if the journal is a run folder's.
  Plan(farm::Farm& farm, store::Journal& journal);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  /// Writes the last status, so keep the plan until the outputs are written.
  ~Plan();

  /// The step starts once `after` is complete. A task that an earlier step had is not counted
  /// again.
  StepId add(Step step, std::optional<StepId> after = std::nullopt);

  /// For the next `run`. Its tasks go first, and other ranks go on meanwhile.
  void hold_answers_for(Precondition precondition) { precondition_ = std::move(precondition); }

  /// Runs the steps that were added since the last call. Throws the last error of a `vet`, or
  /// farm::Stopped.
  void run();

  /// Gives the ranks values that the next tasks have in common.
  void share(const Record& values) { farm_->share(encode(values)); }

  /// Ends the progress, and returns what all the runs did.
  std::vector<Stage> finish();

 private:
  struct Node {
    Step step;
    std::size_t stage;
    std::vector<std::size_t> missing;
    /// The keys of those that have a checkpoint, by their place in `missing`.
    std::unordered_map<std::size_t, std::string> begun;
    std::size_t collected = 0;
    std::vector<StepId> followers;
  };

  double chain_after(const Node& node) const;
  void start(Node& node);
  void start_precondition(const Precondition& precondition);
  void show_progress();

  farm::Farm* farm_;
  store::Journal* journal_;
  std::vector<Node> nodes_;
  std::vector<StepId> roots_;
  std::vector<Stage> stages_;
  std::unordered_set<std::string> counted_;
  std::exception_ptr rejection_;
  std::optional<Precondition> precondition_;
  std::vector<std::function<void()>> held_;  // each saves an answer
  ProgressLine progress_;
  StatusFile status_;
  // Of a run that ends by an exception.
  bool stopped_ = false;
  std::string error_;
};

}  // namespace ensgen::experiment
