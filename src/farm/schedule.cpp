#include "farm/schedule.hpp"

#include <algorithm>
#include <utility>

namespace ensgen::farm {

void Schedule::add(Job job) {
  if (job.count == 0) return;
  const double urgency = job.seconds + job.holds_up;
  Queue& waiting = job.on_gpu ? on_gpu_ : anywhere_;
  waiting.emplace(urgency, std::make_shared<Ticket>(Ticket{std::move(job)}));
}

Batch Schedule::take(bool for_gpu) {
  Queue& waiting = for_gpu && !on_gpu_.empty() ? on_gpu_ : anywhere_;
  const std::shared_ptr<Ticket> ticket = waiting.begin()->second;
  const std::size_t fair_share = (ticket->job.count - ticket->next) / (2 * ranks_);
  Batch batch{ticket, ticket->next, std::clamp<std::size_t>(fair_share, 1, ticket->batch_size)};
  ticket->next += batch.count;
  if (ticket->next == ticket->job.count) waiting.erase(waiting.begin());
  return batch;
}

void Schedule::observe(const Batch& batch, double seconds) {
  constexpr double aim = 0.1;
  constexpr double most_growth = 8;  // One quick task says little about the next thousand.
  const double growth = seconds * most_growth > aim ? aim / seconds : most_growth;
  batch.ticket->batch_size =
      std::max<std::size_t>(1, static_cast<std::size_t>(growth * to_real(batch.count)));
}

}  // namespace ensgen::farm
