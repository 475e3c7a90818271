#pragma once

#include <functional>
#include <memory>

#include "farm/work.hpp"
#include "farm/world.hpp"

namespace ensgen::farm {

/// The master's side of the farm, while every other rank is in `serve`. It hands tasks to
/// whichever rank is free, itself included, and knows nothing of what they mean.
///
/// The master has three threads, so that none of its duties delays another: one dispatches to the
/// workers, one computes as a worker does, and the caller's collects the answers.
class Farm {
 public:
  Farm(const World& world, MakeWork make_work);
  /// Dismisses the workers.
  ~Farm();

  /// Sets what each rank makes its Work from. Call it once, before the first `run`.
  void brief(Bytes briefing);

  /// Sets a request that each rank works on once, before its next task, and does not answer. It
  /// carries what many tasks have in common. Call it between runs; it replaces any earlier one.
  void share(Bytes request);

  std::size_t gpu_ranks() const;

  void submit(Job job);

  /// Returns when every job is collected. After the first exception, on any rank or in a callback,
  /// nothing more starts and running tasks are cancelled at their next tick. Answers that were
  /// finished are still collected, and then that one exception is thrown.
  ///
  /// SIGUSR1 to any rank, now or earlier, does the same with the exception Stopped, unless no task
  /// is left. `pulse` is called on this thread while nothing arrives, ten times a second.
  void run(const std::function<void()>& pulse = [] {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ensgen::farm
