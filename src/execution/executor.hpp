#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "execution/context.hpp"
#include "execution/stage.hpp"

namespace ensgen::execution {

using StepId = std::size_t;
struct Solved;

/// Tasks of one kind, numbered from 0.
struct Step {
  std::string stage;
  std::size_t count = 1;
  /// A rough time for one task.
  double seconds = 0;
  /// How much a task counts for in its stage.
  std::function<std::size_t(std::size_t task)> units = [](std::size_t) { return 1; };
  /// A step of the same run, whose answers this one's inputs read.
  std::optional<StepId> after;
  /// Whether only ranks with a GPU may take it, if there are any.
  bool on_gpu = false;
  /// Optional. Sees each answer first, and returns an error if it is no result. Such an answer is
  /// not kept, and steps that wait for this one do not start. The other tasks go on.
  std::function<std::exception_ptr(std::size_t task, Record answer)> inspect;
};

template <class T>
class Answers;

/// Maps tasks to answers, and remembers them. A task that it remembers is not done again, so
/// starting a run, continuing one and extending one are the same thing.
class Executor {
 public:
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  const Setup& setup() const { return setup_; }

  /// Plans the tasks that `make` gives for each number. It is called again from any thread, until
  /// the next `run` ends.
  template <class Make>
  auto add(Step step, const Make& make) {
    using Task = std::invoke_result_t<Make, std::size_t>;
    using Answer = std::invoke_result_t<decltype(&Task::run), Task, Context&, const Tick&>;
    const auto keys = std::make_shared<std::vector<std::string>>();
    SharedInputs shared;
    for (std::size_t i = 0; i < step.count; ++i) {
      Task task = make(i);
      for_each_input(task, "", [&]<class In>(const std::string&, const In& input) {
        if constexpr (IsShared<In>)
          shared.try_emplace(input.name(), [input] { return to_record(input.make()); });
      });
      if constexpr (requires { task.key(); }) {
        keys->push_back(task.key());
      } else {
        keys->push_back(derived_key(Task::kind, digest(std::move(task))));
      }
    }
    const auto request = [make](std::size_t i) { return Context::request_for(make(i)); };
    return Answers<Answer>(*this, keys, plan({std::move(step), keys, request}, std::move(shared)));
  }

  template <class Task>
  auto add_one(Step step, Task task) {
    return add(std::move(step), [task = std::move(task)](std::size_t) { return Task(task); });
  }

  /// Does the steps that were added since the last call.
  void run();

  /// Adds a step and runs it.
  template <class Make>
  auto map(Step step, const Make& make) {
    auto answers = add(std::move(step), make);
    run();
    return answers;
  }

  /// What `compute` gives, or gave when it was first called under this key.
  template <class Compute>
  auto remember(const std::string& key, const Compute& compute) {
    if (contains(key)) return read<decltype(compute())>(key);
    Record made = to_record(compute());
    save(key, made);
    return from_record<decltype(compute())>(std::move(made));
  }

  /// Any thread may ask.
  template <class T>
  T read(const std::string& key) const {
    return from_record<T>(load(key));
  }

  /// What all the runs so far did.
  const std::vector<Stage>& stages() const { return stages_; }

  /// Optional: the `inspect` of every step of solves.
  std::function<std::exception_ptr(const std::string& label, const Solved&)> inspect_solve;

 protected:
  struct PlannedStep : Step {
    std::shared_ptr<const std::vector<std::string>> keys;
    std::function<Record(std::size_t task)> request;
    std::size_t stage_index = 0;
    /// The tasks that are not remembered, and not in an earlier step either.
    std::vector<std::size_t> missing;
  };

  explicit Executor(Setup setup) : setup_(std::move(setup)) {}

  Stage& stage_of(const PlannedStep& step) { return stages_[step.stage_index]; }

 private:
  using SharedInputs = std::map<std::string, std::function<Record()>>;

  virtual bool contains(const std::string& key) const = 0;
  virtual Record load(const std::string& key) const = 0;
  virtual void save(const std::string& key, const Record& value) = 0;

  /// Gives every Context these in place of the earlier ones.
  virtual void share(std::vector<SharedValue> values) = 0;
  /// Does the missing tasks. A step comes after the one that it waits for.
  virtual void execute(const std::vector<PlannedStep>& steps) = 0;

  static std::string derived_key(const char* kind, const std::string& members);
  StepId plan(PlannedStep step, SharedInputs shared);

  Setup setup_;
  std::vector<PlannedStep> steps_;
  SharedInputs needed_;
  std::set<std::string> shared_;
  std::vector<Stage> stages_;
  std::unordered_set<std::string> counted_;
};

/// Those of a step's tasks, once it has run. They stay in the executor until they are asked for.
template <class T>
class Answers {
 public:
  Answers(const Executor& executor, std::shared_ptr<const std::vector<std::string>> keys, StepId id)
      : executor_(&executor), keys_(std::move(keys)), step_(id) {}

  StepId step() const { return step_; }
  std::size_t size() const { return keys_->size(); }
  const std::string& key(std::size_t task) const { return keys_->at(task); }
  T operator[](std::size_t task) const { return executor_->read<T>(key(task)); }

 private:
  const Executor* executor_;
  std::shared_ptr<const std::vector<std::string>> keys_;
  StepId step_;
};

}  // namespace ensgen::execution
