#pragma once

// An orderly stop on SIGUSR1. The signal has no handler: it is blocked, and the farm polls for it.
// So it interrupts no system call, and a solver's process, which inherits the block and gets the
// signal too under mpirun and srun, does not die of it.

#include <csignal>
#include <ctime>
#include <stdexcept>

namespace ensgen::farm {

/// Work is left, and a later run can continue it. The program exits with 75.
class Stopped : public std::runtime_error {
 public:
  Stopped()
      : std::runtime_error(
            "stopped on SIGUSR1, with the work so far saved; run the same command to go on") {}
};

inline sigset_t stop_signal() noexcept {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  return set;
}

/// Call it before any thread starts. The block and a signal that waits both last through exec.
inline void hold_stop_signal() noexcept {
  const sigset_t set = stop_signal();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

/// Whether the signal has come since the last call.
inline bool take_stop_signal() {
  const sigset_t set = stop_signal();
  const timespec at_once{};
  return sigtimedwait(&set, nullptr, &at_once) > 0;
}

}  // namespace ensgen::farm
