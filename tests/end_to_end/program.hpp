#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.hpp"

namespace ensgen::testing {

using Words = std::vector<std::string>;

struct Outcome {
  int status;  // 128 + the signal, if it was killed
  std::string out;
  std::string error;
};

/// A running `ensgen`: alone if `ranks` is 0, or else under mpirun. The words of a
/// `wrapper`, such as `env`, go before all the others.
class Process {
 public:
  Process(const Words& arguments, int ranks, const Words& wrapper = {});

  pid_t id() const { return id_; }
  bool has_ended() const;
  std::string error_so_far() const;
  void kill() const;
  void signal(int number) const;
  /// Under mpirun. It does nothing if that rank is not running.
  void signal_rank(int rank, int number) const;
  Outcome wait() const;

 private:
  Scratch streams_;
  pid_t id_ = 0;
};

inline Outcome run(const Words& arguments, int ranks = 0, const Words& wrapper = {}) {
  return Process(arguments, ranks, wrapper).wait();
}

/// Appends `--set` and each setting.
Words with(Words arguments, const Words& settings);

std::size_t occurrences(const std::string& text, const std::string& part);

void expect_success(const Outcome& outcome);

/// Exit status 2 and one message, which holds `cause`.
void expect_refusal(const Outcome& outcome, const std::string& cause);

}  // namespace ensgen::testing
