#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "farm/protocol.hpp"
#include "farm/schedule.hpp"

namespace ensgen::farm {

/// A report that waits to be collected.
struct Arrival {
  std::shared_ptr<Ticket> ticket;
  /// The task of the first answer.
  std::size_t first;
  Report report;

  std::size_t bytes() const;

  /// Gives its contents to the job's callbacks.
  void hand_over();
};

/// A batch that some rank is working on.
struct Assignment {
  /// Asks the job for the requests.
  explicit Assignment(Batch taken);

  Arrival receive(Report report);

  Batch batch;
  std::vector<Task> tasks;
  std::size_t answered = 0;
  double seconds = 0;
};

}  // namespace ensgen::farm
