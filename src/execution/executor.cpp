#include "execution/executor.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/format.hpp"

namespace ensgen::execution {

std::string Executor::derived_key(const char* kind, const std::string& members) {
  return formatted("{}/{}/{}", kind, ENSGEN_VERSION, members);
}

StepId Executor::plan(PlannedStep step, SharedInputs shared) {
  auto stage = std::ranges::find(stages_, step.stage, &Stage::name);
  if (stage == stages_.end()) stage = stages_.insert(stage, Stage{.name = step.stage});
  step.stage_index = stage - stages_.begin();
  for (std::size_t task = 0; task < step.count; ++task) {
    const std::string& key = (*step.keys)[task];
    if (!counted_.insert(key).second) continue;
    stage->total += step.units(task);
    if (contains(key)) {
      stage->reused += step.units(task);
    } else {
      step.missing.push_back(task);
      stage->work += step.seconds;
    }
  }
  if (!step.missing.empty()) needed_.merge(shared);
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

void Executor::run() {
  const std::vector<PlannedStep> steps = std::exchange(steps_, {});
  const SharedInputs needed = std::exchange(needed_, {});
  try {
    if (!std::ranges::includes(shared_, std::views::keys(needed))) {
      share(mapped(needed,
                   [](const auto& input) { return SharedValue{input.first, input.second()}; }));
      shared_ = {std::views::keys(needed).begin(), std::views::keys(needed).end()};
    }
    execute(steps);
  } catch (...) {
    std::erase_if(counted_, [&](const std::string& key) { return !contains(key); });
    throw;
  }
}

}  // namespace ensgen::execution
