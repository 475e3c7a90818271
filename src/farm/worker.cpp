#include "farm/worker.hpp"

#include <exception>
#include <utility>

#include "core/error.hpp"
#include "farm/mailbox.hpp"
#include "farm/world.hpp"

namespace ensgen::farm {
namespace {

constexpr double report_interval = 0.25;

class Cancelled : public std::exception {};

void serve_until_dismissed(const MakeWork& make_work) {
  constexpr int master = 0;
  Mailbox mailbox;
  Message message = mailbox.receive();
  if (message.tag != Tag::briefing) return;
  Worker worker(make_work, std::move(message.bytes));

  const Worker::Deliver deliver = [&](const Report& report) {
    mailbox.send(master, Tag::report, pack(report));
    // Answers must be safe with the master before work goes on. Progress alone leaves at once.
    mailbox.flush();
    // While a batch runs, the only message that can come is its cancellation.
    return report.state != Report::State::working || !mailbox.try_receive();
  };
  while ((message = mailbox.receive()).tag != Tag::dismissal) {
    if (message.tag == Tag::shared) {
      worker.share(std::make_shared<const Bytes>(std::move(message.bytes)));
      continue;
    }
    if (message.tag != Tag::batch) continue;  // The cancellation of a batch that had just ended.
    ByteReader reader(message.bytes);
    const std::vector<Bytes> requests = read_list(reader);
    Bytes().swap(message.bytes);
    worker.run(requests, deliver);
  }
}

}  // namespace

Worker::Worker(MakeWork make_work, Bytes briefing)
    : make_work_(std::move(make_work)), briefing_(std::move(briefing)) {}

void Worker::run(const std::vector<Bytes>& requests, const Deliver& deliver) {
  Report report;
  Stopwatch since_report;
  double done = 0;
  double reported = 0;
  const auto send = [&](double fraction) {
    report.tasks = done + fraction - reported;
    reported = done + fraction;
    report.seconds = std::exchange(since_report, {}).seconds();
    return deliver(std::exchange(report, {}));
  };
  const Tick tick = [&](double fraction) {
    if (since_report.seconds() >= report_interval && !send(fraction)) throw Cancelled();
  };

  try {
    if (!work_) work_ = make_work_(briefing_);
    if (shared_) work_(*shared_, [](double) {});
    shared_.reset();
    since_report = {};
    for (const Bytes& request : requests) {
      tick(0);
      Bytes answer = work_(request, tick);
      report.answers.push_back(std::move(answer));
      ++done;
    }
    report.state = Report::State::finished;
  } catch (const Cancelled&) {
    report.state = Report::State::cancelled;
  } catch (const InputError& error) {
    report.state = Report::State::refused;
    report.error = error.what();
  } catch (const std::exception& error) {
    report.state = Report::State::failed;
    report.error = error.what();
  } catch (...) {
    report.state = Report::State::failed;
    report.error = "a task threw an exception of unknown type";
  }
  send(0);
}

void serve(const MakeWork& make_work) {
  try {
    serve_until_dismissed(make_work);
  } catch (const std::exception& error) {
    World::abort(error.what());
  }
}

}  // namespace ensgen::farm
