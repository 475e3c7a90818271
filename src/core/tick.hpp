#pragma once

#include <chrono>
#include <concepts>
#include <functional>
#include <string>
#include <utility>

#include "core/record.hpp"

namespace ensgen {

/// Long computations call this often, with the fraction that they have done. It throws when the
/// run is being stopped.
///
/// One that can continue from the middle also offers its state, and starts from `resumed`. The
/// name tells apart the computations that one task makes, each of which keeps its own state.
class Tick {
 public:
  /// Called only when a checkpoint is due: every few seconds, and on a stop.
  using Snapshot = std::function<Record()>;
  /// The snapshot is empty if no state is offered.
  using Observe = std::function<void(double fraction, const std::string& name, const Snapshot&)>;
  using Resume = std::function<Record(const std::string& name)>;

  Tick(Observe observe, Resume resume) : observe_(std::move(observe)), resume_(std::move(resume)) {}

  /// Follows the progress, and keeps no state.
  template <class Progress>
    requires(!std::same_as<Progress, Tick> && std::invocable<const Progress&, double>)
  Tick(Progress progress)
      : observe_([progress = std::move(progress)](double fraction, const std::string&,
                                                  const Snapshot&) { progress(fraction); }) {}

  void operator()(double fraction) const { observe_(fraction, {}, {}); }

  void operator()(double fraction, const std::string& name, const Snapshot& snapshot) const {
    observe_(fraction, name, snapshot);
  }

  /// The last state that this task saved under the name, in any run. Empty if there is none.
  Record resumed(const std::string& name) const { return resume_ ? resume_(name) : Record(); }

 private:
  Observe observe_;
  Resume resume_;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace ensgen
