#include "farm/assignment.hpp"

#include <utility>

namespace ensgen::farm {

std::size_t Arrival::bytes() const {
  std::size_t total = report.checkpoint.size();
  for (const Bytes& answer : report.answers) total += answer.size();
  return total;
}

void Arrival::hand_over() {
  const Job& job = ticket->job;
  std::size_t task = first;
  for (Bytes& answer : report.answers) job.collect(task++, std::move(answer));
  if (job.keep && !report.checkpoint.empty()) job.keep(task, report.checkpoint);
  if (job.advance) job.advance(report.tasks, report.seconds);
}

Assignment::Assignment(Batch taken) : batch(std::move(taken)) {
  const Job& job = batch.ticket->job;
  for (std::size_t task = batch.first; task < batch.first + batch.count; ++task) {
    tasks.push_back({job.request(task), job.resume ? job.resume(task) : Bytes()});
  }
}

Arrival Assignment::receive(Report report) {
  const std::size_t first = batch.first + answered;
  answered += report.answers.size();
  seconds += report.seconds;
  return {batch.ticket, first, std::move(report)};
}

}  // namespace ensgen::farm
