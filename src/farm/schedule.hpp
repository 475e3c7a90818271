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

/// Decides which tasks go out next: the longest first, counting the chain of tasks that wait for
/// their job, and in the order of submission among equals. Batches grow to about a tenth of a
/// second, so that messages cost little, and shrink near the end of a job, so that ranks finish
/// together.
class Schedule {
 public:
  explicit Schedule(int ranks) : ranks_(ranks) {}

  void add(Job job);
  bool empty() const { return !has_work(true); }
  void clear() {
    anywhere_.clear();
    on_gpu_.clear();
  }

  bool has_work(bool for_gpu) const { return !anywhere_.empty() || (for_gpu && !on_gpu_.empty()); }

  /// There must be work for such a rank. One with a GPU first takes what no other can.
  Batch take(bool for_gpu = false);

  static void observe(const Batch& batch, double seconds);

 private:
  std::size_t ranks_;
  using Queue = std::multimap<double, std::shared_ptr<Ticket>, std::greater<>>;
  Queue anywhere_;
  Queue on_gpu_;
};

}  // namespace ensgen::farm
