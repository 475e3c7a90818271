#pragma once

#include <unordered_map>

#include "execution/executor.hpp"

namespace ensgen::execution {

/// A plain loop on the calling thread, which remembers in memory. It needs neither MPI nor files.
class SerialExecutor final : public Executor {
 public:
  explicit SerialExecutor(const Setup& setup) : Executor(setup), context_(setup) {}

 private:
  bool contains(const std::string& key) const override { return answers_.contains(key); }
  Record load(const std::string& key) const override { return answers_.at(key); }
  void save(const std::string& key, const Record& value) override { answers_[key] = value; }
  void share(std::vector<SharedValue> values) override { context_.share(std::move(values)); }

  void execute(const std::vector<PlannedStep>& steps) override {
    for (const PlannedStep& step : steps) {
      for (const std::size_t task : step.missing) {
        Record answer = context_.answer(step.request(task), [](double) {});
        if (const auto error = step.inspect ? step.inspect(task, answer) : nullptr)
          std::rethrow_exception(error);
        answers_[(*step.keys)[task]] = std::move(answer);
        stage_of(step).computed += step.units(task);
      }
    }
  }

  Context context_;
  std::unordered_map<std::string, Record> answers_;
};

}  // namespace ensgen::execution
