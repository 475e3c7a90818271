#pragma once

#include <string>

#include "core/record.hpp"
#include "core/tick.hpp"

namespace ensgen::farm {

/// The latest state of each computation in a running task.
class Checkpoint {
 public:
  /// `saved` is what `renew` gave in an earlier run, or empty.
  Checkpoint(const Bytes& saved, int ranks);

  /// Empty if there is none.
  Record state(const std::string& name) const;

  /// After a few seconds, or later if all the ranks at that pace would flood the master's disk.
  bool is_due() const;

  /// Replaces one state, and returns them all.
  Bytes renew(const std::string& name, const Record& state);

 private:
  Record states_;  // each encoded
  int ranks_;
  std::size_t size_;
  Stopwatch age_;
};

}  // namespace ensgen::farm
