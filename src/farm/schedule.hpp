#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>

#include "farm/work.hpp"

namespace ensgen::farm {

/// A job and how far it has been handed out.
struct Ticket {
  Job job;
  std::size_t next = 0;
  /// How many tasks fit the aim for a batch's length, judged by the last batch.
  std::size_t batch_size = 1;
};

/// Consecutive tasks of one job, for one rank.
struct Batch {
  std::shared_ptr<Ticket> ticket;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Decides what goes out next: the longest first, counting what a job holds up, and in the order
/// of submission among equals. Batches grow to about a tenth of a second, so that messages cost
/// little, and shrink near the end of a job, so that ranks finish together.
class Schedule {
 public:
  explicit Schedule(int ranks) : ranks_(ranks) {}

  void add(Job job);
  bool empty() const { return waiting_.empty(); }
  void clear() { waiting_.clear(); }

  /// The schedule must not be empty.
  Batch take();

  static void observe(const Batch& batch, double seconds);

 private:
  std::size_t ranks_;
  std::multimap<double, std::shared_ptr<Ticket>, std::greater<>> waiting_;
};

}  // namespace ensgen::farm
