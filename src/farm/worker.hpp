#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "farm/protocol.hpp"
#include "farm/work.hpp"
#include "farm/world.hpp"

namespace ensgen::farm {

/// Does batches, on a worker and on the master alike. No exception of the Work escapes it.
class Worker {
 public:
  /// Takes each report. It returns whether to go on.
  using Deliver = std::function<bool(Report)>;

  Worker(MakeWork make_work, Bytes briefing, int ranks);

  /// Reports several times a second, with the answers so far and any checkpoint that is due, and
  /// once more at the end.
  void run(const std::vector<Task>& batch, const Deliver& deliver);

  /// A request to work on at the start of the next batch, without an answer.
  void share(std::shared_ptr<const Bytes> request) { shared_ = std::move(request); }

 private:
  std::shared_ptr<const Bytes> shared_;
  MakeWork make_work_;
  Bytes briefing_;
  Work work_;
  int ranks_;
};

/// What every rank but the master calls. Returns when the master's Farm is destroyed.
void serve(const World& world, const MakeWork& make_work);

}  // namespace ensgen::farm
