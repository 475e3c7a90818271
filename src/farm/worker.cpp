#include "farm/worker.hpp"

#include <exception>
#include <utility>

#include "core/error.hpp"
#include "farm/checkpoint.hpp"
#include "farm/mailbox.hpp"
#include "farm/stop.hpp"

namespace ensgen::farm {
namespace {

constexpr int master = 0;
constexpr double report_interval = 0.25;

class Cancelled : public std::exception {};

/// Gathers what a rank does with one batch, and sends it off from time to time.
class Reporter {
 public:
  Reporter(const Worker::Deliver& deliver, int ranks) : deliver_(&deliver), ranks_(ranks) {}

  void answer(const Work& work, const Task& task) {
    Checkpoint checkpoint(task.checkpoint, ranks_);
    const Tick tick(
        [&](double fraction, const std::string& name, const Tick::Snapshot& snapshot) {
          observe(fraction, checkpoint, name, snapshot);
        },
        [&](const std::string& name) { return checkpoint.state(name); });
    tick(0);
    Bytes answer = work(task.request, tick);
    if (cancelled_) throw Cancelled();
    report_.answers.push_back(std::move(answer));
    ++done_;
  }

  void restart_clock() { since_report_ = {}; }

  /// A task may have turned its cancellation into some other exception.
  void finish(Report::State state, std::string error) {
    report_.state = cancelled_ ? Report::State::cancelled : state;
    report_.error = std::move(error);
    send(0);
  }

 private:
  void observe(double fraction, Checkpoint& checkpoint, const std::string& name,
               const Tick::Snapshot& snapshot) {
    if (cancelled_) throw Cancelled();
    // At once, since the signal may also have killed a solver, which must not count as its failure.
    cancelled_ = stop_signal_came();
    const bool saves = !cancelled_ && snapshot && checkpoint.is_due();
    if (saves) report_.checkpoint = checkpoint.renew(name, snapshot());
    if (saves || (!cancelled_ && since_report_.seconds() >= report_interval)) {
      cancelled_ = !send(fraction);
    }
    if (!cancelled_) return;
    if (snapshot && !saves) report_.checkpoint = checkpoint.renew(name, snapshot());
    throw Cancelled();
  }

  bool send(double fraction) {
    report_.tasks = done_ + fraction - std::exchange(reported_, done_ + fraction);
    report_.seconds = std::exchange(since_report_, {}).seconds();
    return (*deliver_)(std::exchange(report_, {}));
  }

  const Worker::Deliver* deliver_;
  int ranks_;
  Report report_;
  Stopwatch since_report_;
  double done_ = 0;
  double reported_ = 0;
  bool cancelled_ = false;
};

/// A worker's line to the master, which hears of a signal to stop before anything else.
class Line {
 public:
  explicit Line(const World& world) : mailbox_(world.communicator()) {}

  Message receive() {
    while (true) {
      pass_on_signal();
      if (std::optional<Message> message = mailbox_.try_receive()) return std::move(*message);
      mailbox_.nap();
    }
  }

  bool deliver(const Report& report) {
    pass_on_signal();
    mailbox_.send(master, Tag::report, pack(report));
    // Answers must be safe with the master before work goes on. Progress alone leaves at once.
    mailbox_.flush();
    // While a batch runs, the only message that can come is its cancellation.
    return report.state != Report::State::working || !mailbox_.try_receive();
  }

 private:
  void pass_on_signal() {
    if (!stop_signal_came() || std::exchange(passed_on_, true)) return;
    mailbox_.send(master, Tag::stop);
    mailbox_.flush();
  }

  Mailbox mailbox_;
  bool passed_on_ = false;
};

void serve_until_dismissed(const World& world, const MakeWork& make_work) {
  Line line(world);
  Message message = line.receive();
  if (message.tag != Tag::briefing) return;
  Worker worker(make_work, std::move(message.bytes), world.size());
  while ((message = line.receive()).tag != Tag::dismissal) {
    if (message.tag == Tag::shared) {
      worker.share(std::make_shared<const Bytes>(std::move(message.bytes)));
      continue;
    }
    if (message.tag != Tag::batch) continue;  // The cancellation of a batch that had just ended.
    const auto batch = unpack<std::vector<Task>>(message.bytes);
    Bytes().swap(message.bytes);
    worker.run(batch, [&](const Report& report) { return line.deliver(report); });
  }
}

}  // namespace

Worker::Worker(MakeWork make_work, Bytes briefing, int ranks)
    : make_work_(std::move(make_work)), briefing_(std::move(briefing)), ranks_(ranks) {}

void Worker::run(const std::vector<Task>& batch, const Deliver& deliver) {
  Reporter reporter(deliver, ranks_);
  Report::State state = Report::State::failed;
  std::string message;
  try {
    if (!work_) work_ = make_work_(briefing_);
    if (shared_) work_(*shared_, [](double) {});
    shared_.reset();
    reporter.restart_clock();
    for (const Task& task : batch) reporter.answer(work_, task);
    state = Report::State::finished;
  } catch (const InputError& error) {
    state = Report::State::refused;
    message = error.what();
  } catch (const std::exception& error) {
    message = message_of(error);
  } catch (...) {
    message = "a task threw an exception of unknown type";
  }
  reporter.finish(state, std::move(message));
}

void serve(const World& world, const MakeWork& make_work) {
  try {
    serve_until_dismissed(world, make_work);
  } catch (const std::exception& error) {
    World::abort(message_of(error));
  }
}

}  // namespace ensgen::farm
