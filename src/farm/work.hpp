#pragma once

#include <cstddef>
#include <functional>

#include "core/bytes.hpp"
#include "core/tick.hpp"

namespace ensgen::farm {

/// Answers one request, on whichever rank gets it.
using Work = std::function<Bytes(const Bytes& request, const Tick& tick)>;

/// Makes a rank's Work from the master's briefing, before that rank's first task. The Work is
/// made, called and destroyed on one thread.
using MakeWork = std::function<Work(const Bytes& briefing)>;

/// Tasks of about equal length, numbered from 0.
struct Job {
  std::size_t count = 1;
  /// A rough time for one task.
  double seconds = 0;
  /// A rough time for the longest chain of tasks that cannot start before this job ends.
  double holds_up = 0;

  /// Called just before the task leaves, from any thread of the master.
  std::function<Bytes(std::size_t task)> request;
  /// Called in the order of arrival, on the thread that runs the farm. It may submit more jobs.
  std::function<void(std::size_t task, Bytes answer)> collect;
  /// Optional, and on that thread too: more work is done, part of a task included.
  std::function<void(double tasks, double seconds)> advance;

  /// Whether only ranks with a GPU may take it, if there are any.
  bool on_gpu = false;

  /// Optional, and called as `collect` is: the latest checkpoint of an unfinished task.
  std::function<void(std::size_t task, const Bytes& checkpoint)> keep;
  /// Optional, and called as `request` is: what `keep` last got for the task, or nothing.
  std::function<Bytes(std::size_t task)> resume;
};

}  // namespace ensgen::farm
