#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "execution/progress.hpp"
#include "execution/solves.hpp"
#include "farm/farm.hpp"
#include "store/journal.hpp"

namespace ensgen::execution {

/// Solves, one after another, that must pass before any other answer is saved.
struct Precondition {
  Solve first;
  /// Takes each answer. It gives the next solve, or none if all is well, or throws.
  std::function<std::optional<Solve>(const Solved& answer)> next;
};

/// Tasks go to the farm, and each answer is saved in a journal as it arrives. A task that was cut
/// short goes on from the last checkpoint that it offered through its Tick. `run` throws the last
/// error of an `inspect`, or farm::Stopped.
class FarmExecutor final : public Executor {
 public:
  /// The farm's ranks do `work_in` a Context with an equal setup. Progress goes to standard error,
  /// and to any status file.
  FarmExecutor(Setup setup, farm::Farm& farm, store::Journal& journal,
               std::filesystem::path status = {});
  /// Writes the last status, so keep the executor until the outputs are written.
  ~FarmExecutor() override;

  /// For the next `run`. Its solves go first, and other ranks go on meanwhile.
  void hold_answers_for(Precondition precondition) { precondition_ = std::move(precondition); }

  /// Does one task at once, whether or not it is remembered, and does not remember it.
  template <class Task>
  Record evaluate(const Task& task) {
    Record answer;
    farm_->submit({.request = [&](std::size_t) { return encode(Context::request_for(task)); },
                   .collect = [&](std::size_t, const Bytes& bytes) { answer = decode(bytes); }});
    farm_->run();
    return answer;
  }

  void end_progress() { progress_.finish(stages()); }

 private:
  using Steps = std::vector<PlannedStep>;

  bool contains(const std::string& key) const override { return journal_->contains(key); }
  Record load(const std::string& key) const override { return journal_->read(key); }
  void save(const std::string& key, const Record& value) override;
  void share(std::vector<SharedValue> values) override;
  void execute(const Steps& steps) override;

  void start_after(const Steps& steps, std::optional<StepId> finished);
  void start(const Steps& steps, StepId id);
  void start(const Precondition& precondition);
  void show_progress();

  farm::Farm* farm_;
  store::Journal* journal_;
  std::exception_ptr rejection_;
  std::optional<Precondition> precondition_;
  std::vector<std::function<void()>> held_;  // each saves an answer
  ProgressLine progress_;
  StatusFile status_;
  /// If the run ends by an exception, and empty until it has begun.
  std::string state_;
  std::string error_;
};

/// What a rank of a FarmExecutor does.
farm::Work work_in(std::shared_ptr<Context> context);

}  // namespace ensgen::execution
