#pragma once

#include <chrono>
#include <functional>

namespace ensgen {

/// Long computations call this often, with the fraction that they have done. It throws when the
/// run is being stopped.
using Tick = std::function<void(double fraction)>;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace ensgen
