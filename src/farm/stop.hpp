#pragma once

// An orderly stop on SIGUSR1. The signal has no handler: it is blocked and stays pending, and the
// farm polls for it. So it interrupts no system call.

#include <csignal>
#include <stdexcept>

namespace ensgen::farm {

/// Work is left, and a later run can continue it. The program exits with 75.
class Stopped : public std::runtime_error {
 public:
  Stopped()
      : std::runtime_error(
            "stopped on SIGUSR1, with the work so far saved; run the same command to go on") {}
};

/// Call it before any thread starts. The block and a pending signal both last through exec.
inline void hold_stop_signal() noexcept {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

inline bool stop_signal_came() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGUSR1) == 1;
}

}  // namespace ensgen::farm
