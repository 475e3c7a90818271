#include "execution/farm_executor.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "farm/stop.hpp"

namespace ensgen::execution {
namespace {

/// A rough time for the longest chain of tasks that wait for a step.
template <class Steps>
double chain_after(const Steps& steps, StepId id) {
  double longest = 0;
  for (StepId next = id + 1; next < steps.size(); ++next) {
    if (steps[next].after != id) continue;
    const double own = steps[next].missing.empty() ? 0 : steps[next].seconds;
    longest = std::max(longest, own + chain_after(steps, next));
  }
  return longest;
}

}  // namespace

FarmExecutor::FarmExecutor(Setup setup, farm::Farm& farm, store::Journal& journal,
                           std::filesystem::path status)
    : Executor(std::move(setup)),
      farm_(&farm),
      journal_(&journal),
      progress_(std::cerr, isatty(STDERR_FILENO) != 0),
      status_(std::move(status)) {}

FarmExecutor::~FarmExecutor() {
  if (state_.empty()) return;
  status_.write(stages(), std::uncaught_exceptions() == 0 ? "finished" : state_.c_str(), error_);
}

void FarmExecutor::save(const std::string& key, const Record& value) {
  journal_->append(key, encode(value));
}

void FarmExecutor::share(std::vector<SharedValue> values) {
  farm_->share(encode(to_record(std::move(values))));
}

void FarmExecutor::execute(const Steps& steps) {
  state_ = "unfinished";
  if (precondition_) start(*precondition_);
  start_after(steps, std::nullopt);
  status_.update(stages());
  try {
    farm_->run([this] { show_progress(); });
    if (rejection_) std::rethrow_exception(rejection_);
  } catch (const farm::Stopped&) {
    state_ = "stopped";
    journal_->sync();
    throw;
  } catch (const std::exception& error) {
    error_ = message_of(error);
    throw;
  }
}

void FarmExecutor::start(const Precondition& precondition) {
  const auto collect = [this, next = precondition.next](std::size_t, const Bytes& answer) {
    if (const std::optional<Solve> again = next(from_record<Solved>(decode(answer)))) {
      start({*again, next});
      return;
    }
    precondition_.reset();
    for (const auto& save_answer : std::exchange(held_, {})) save_answer();
  };
  const Bytes request = encode(Context::request_for(precondition.first));
  farm_->submit({.holds_up = std::numeric_limits<double>::infinity(),
                 .request = [request](std::size_t) { return Bytes(request); },
                 .collect = collect});
}

void FarmExecutor::start_after(const Steps& steps, std::optional<StepId> finished) {
  for (StepId id = finished.value_or(0); id < steps.size(); ++id) {
    if (steps[id].after != finished) continue;
    steps[id].missing.empty() ? start_after(steps, id) : start(steps, id);
  }
}

void FarmExecutor::start(const Steps& steps, StepId id) {
  const PlannedStep& step = steps[id];
  const auto key = [&step](std::size_t i) { return (*step.keys)[step.missing[i]]; };
  const auto left = std::make_shared<std::size_t>(step.missing.size());
  const auto save_answer = [=, this, &steps, &step](std::size_t i, const Bytes& answer) {
    if (const auto error = step.inspect ? step.inspect(step.missing[i], decode(answer)) : nullptr) {
      rejection_ = error;
      return;
    }
    journal_->append(key(i), answer);
    stage_of(step).computed += step.units(step.missing[i]);
    if (--*left == 0) start_after(steps, id);
  };
  const auto collect = [this, save_answer](std::size_t i, Bytes answer) {
    if (precondition_) {
      held_.emplace_back(std::bind_front(save_answer, i, std::move(answer)));
    } else {
      save_answer(i, answer);
    }
  };
  const auto advance = [this, &step](double tasks, double seconds) {
    stage_of(step).work_done += tasks * step.seconds;
    stage_of(step).seconds += seconds;
    show_progress();
  };
  farm_->submit(
      {.count = step.missing.size(),
       .seconds = step.seconds,
       .holds_up = chain_after(steps, id),
       .request = [&step](std::size_t i) { return encode(step.request(step.missing[i])); },
       .collect = collect,
       .advance = advance,
       .on_gpu = step.on_gpu,
       .keep = [this, key](std::size_t i,
                           const Bytes& state) { journal_->save_checkpoint(key(i), state); },
       .resume = [this, key](std::size_t i) { return journal_->checkpoint(key(i)); }});
}

void FarmExecutor::show_progress() {
  progress_.update(stages());
  status_.update(stages());
}

farm::Work work_in(std::shared_ptr<Context> context) {
  return [context = std::move(context)](const Bytes& bytes, const Tick& tick) {
    Record request = decode(bytes);
    if (request.contains("kind")) return encode(context->answer(std::move(request), tick));
    context->share(from_record<std::vector<SharedValue>>(std::move(request)));
    return Bytes();
  };
}

}  // namespace ensgen::execution
