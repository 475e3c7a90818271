#include "experiment/plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "farm/stop.hpp"

namespace ensgen::experiment {

Plan::Plan(farm::Farm& farm, store::Journal& journal)
    : farm_(&farm),
      journal_(&journal),
      progress_(std::cerr, isatty(STDERR_FILENO) != 0),
      status_(journal.run_folder()) {}

Plan::~Plan() {
  if (std::uncaught_exceptions() == 0) {
    status_.write(stages_, "finished");
  } else {
    status_.write(stages_, stopped_ ? "stopped" : "unfinished", error_);
  }
}

Plan::StepId Plan::add(Step step, std::optional<StepId> after) {
  auto stage = std::ranges::find(stages_, step.stage, &Stage::name);
  if (stage == stages_.end()) stage = stages_.insert(stage, Stage{.name = step.stage});

  std::vector<std::size_t> missing;
  std::unordered_map<std::size_t, std::string> begun;
  for (std::size_t task = 0; task < step.count; ++task) {
    const auto [key, is_new] = counted_.insert(step.key(task));
    if (!is_new) continue;
    stage->total += step.units(task);
    if (journal_->contains(*key)) {
      stage->reused += step.units(task);
    } else {
      if (journal_->has_checkpoint(*key)) begun.emplace(missing.size(), *key);
      missing.push_back(task);
      stage->work += step.seconds;
    }
  }

  const StepId id = nodes_.size();
  (after ? nodes_.at(*after).followers : roots_).push_back(id);
  nodes_.push_back({.step = std::move(step),
                    .stage = static_cast<std::size_t>(stage - stages_.begin()),
                    .missing = std::move(missing),
                    .begun = std::move(begun)});
  return id;
}

void Plan::run() {
  if (precondition_) start_precondition(*precondition_);
  for (const StepId root : roots_) start(nodes_[root]);
  status_.update(stages_);
  try {
    farm_->run([this] { show_progress(); });
    nodes_.clear();
    roots_.clear();
    if (rejection_) std::rethrow_exception(rejection_);
  } catch (const farm::Stopped&) {
    stopped_ = true;
    journal_->sync();
    throw;
  } catch (const std::exception& error) {
    error_ = message_of(error);
    throw;
  }
}

void Plan::start_precondition(const Precondition& precondition) {
  const auto collect = [this, next = precondition.next](std::size_t, const Bytes& answer) {
    if (const std::optional<Record> again = next(decode(answer))) {
      start_precondition({*again, next});
      return;
    }
    precondition_.reset();
    for (const auto& save : std::exchange(held_, {})) save();
  };
  farm_->submit({.holds_up = std::numeric_limits<double>::infinity(),
                 .request = [bytes = encode(precondition.request)](std::size_t) { return bytes; },
                 .collect = collect});
}

void Plan::show_progress() {
  progress_.update(stages_);
  status_.update(stages_);
}

std::vector<Stage> Plan::finish() {
  progress_.finish(stages_);
  return stages_;
}

double Plan::chain_after(const Node& node) const {
  double longest = 0;
  for (const StepId id : node.followers) {
    const Node& next = nodes_[id];
    longest = std::max(longest, (next.missing.empty() ? 0 : next.step.seconds) + chain_after(next));
  }
  return longest;
}

void Plan::start(Node& node) {
  const auto start_followers = [this, &node] {
    for (const StepId id : node.followers) start(nodes_[id]);
  };
  if (node.missing.empty()) {
    start_followers();
    return;
  }
  Stage& stage = stages_[node.stage];
  const auto save = [this, &node, &stage, start_followers](std::size_t i, const Bytes& answer) {
    if (const auto error = node.step.vet ? node.step.vet(node.missing[i], answer) : nullptr) {
      rejection_ = error;
      return;
    }
    journal_->append(node.step.key(node.missing[i]), answer);
    stage.computed += node.step.units(node.missing[i]);
    if (++node.collected == node.missing.size()) start_followers();
  };
  const auto collect = [this, save](std::size_t i, Bytes answer) {
    if (precondition_) {
      held_.emplace_back(std::bind_front(save, i, std::move(answer)));
    } else {
      save(i, answer);
    }
  };
  const auto advance = [this, &node, &stage](double tasks, double seconds) {
    stage.work_done += tasks * node.step.seconds;
    stage.seconds += seconds;
    show_progress();
  };
  const auto keep = [this, &node](std::size_t i, const Bytes& checkpoint) {
    journal_->save_checkpoint(node.step.key(node.missing[i]), checkpoint);
  };
  const auto resume = [this, &node](std::size_t i) {
    return node.begun.contains(i) ? journal_->checkpoint(node.begun.at(i)) : Bytes();
  };
  farm_->submit(
      {.count = node.missing.size(),
       .seconds = node.step.seconds,
       .holds_up = chain_after(node),
       .request = [&node](std::size_t i) { return encode(node.step.request(node.missing[i])); },
       .collect = collect,
       .advance = advance,
       .on_gpu = node.step.on_gpu,
       .keep = keep,
       .resume = resume});
}

}  // namespace ensgen::experiment
