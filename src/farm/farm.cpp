#include "farm/farm.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "farm/mailbox.hpp"
#include "farm/schedule.hpp"
#include "farm/worker.hpp"

namespace ensgen::farm {
namespace {

/// Answers that wait to be collected. Beyond this, ranks pause until a slow disk catches up.
constexpr std::size_t backlog_limit = std::size_t{256} << 20U;

/// A batch that some rank is working on.
struct Assignment {
  Batch batch;
  std::vector<Bytes> requests;
  std::size_t answered = 0;
  double seconds = 0;
};

/// A report that waits to be collected.
struct Arrival {
  std::shared_ptr<Ticket> ticket;
  std::size_t first;
  Report report;
  std::size_t bytes;
};

/// The master's view of another rank.
struct Remote {
  std::optional<Assignment> assignment;
  bool briefed = false;
  std::size_t shares_seen = 0;
  bool cancelled = false;
};

}  // namespace

class Farm::State {
 public:
  State(const World& world, MakeWork make_work)
      : ranks_(world.size()),
        gpus_(world.gpus()),
        make_work_(std::move(make_work)),
        schedule_(ranks_) {
    computer_ = std::jthread([this] { compute(); });
    if (ranks_ > 1) dispatcher_ = std::jthread([this] { dispatch_or_abort(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    update([&] { closing_ = true; });
  }

  void brief(Bytes briefing) {
    update([&] { briefing_ = std::move(briefing); });
  }

  void share(Bytes request) {
    update([&] {
      shared_ = std::make_shared<const Bytes>(std::move(request));
      ++shares_;
    });
  }

  std::size_t gpu_ranks() const {
    return gpus_.size() - std::ranges::count(gpus_, std::optional<int>());
  }

  void submit(Job job) {
    job.on_gpu = job.on_gpu && gpu_ranks() > 0;
    update([&] { schedule_.add(std::move(job)); });
  }

  void run() {
    update([&] { running_ = true; });
    while (std::optional<Arrival> arrival = next_arrival()) {
      try {
        const Job& job = arrival->ticket->job;
        std::size_t task = arrival->first;
        for (Bytes& answer : arrival->report.answers) job.collect(task++, std::move(answer));
        if (job.advance) job.advance(arrival->report.tasks, arrival->report.seconds);
      } catch (...) {
        update([&] { fail(std::current_exception()); });
      }
    }
    std::exception_ptr failure;
    update([&] {
      running_ = false;
      schedule_.clear();
      failure = std::exchange(failure_, nullptr);
    });
    if (failure) std::rethrow_exception(failure);
  }

 private:
  template <class Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  template <class Question>
  bool ask(const Question& question) {
    const std::scoped_lock lock(mutex_);
    return question();
  }

  // These two need the lock.
  void fail(std::exception_ptr error) {
    if (!failure_) failure_ = std::move(error);
  }
  bool can_assign(int rank) const {
    return running_ && !failure_ && schedule_.has_work(gpus_[rank].has_value()) &&
           backlog_ < backlog_limit;
  }

  bool failed() {
    return ask([&] { return failure_ != nullptr; });
  }

  /// Empty once the run is over.
  std::optional<Arrival> next_arrival() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] {
      return !arrivals_.empty() || (assigned_ == 0 && (failure_ || schedule_.empty()));
    });
    if (arrivals_.empty()) return std::nullopt;
    Arrival arrival = std::move(arrivals_.front());
    arrivals_.pop_front();
    backlog_ -= arrival.bytes;
    changed_.notify_all();
    return arrival;
  }

  std::optional<Assignment> try_assign(int rank) {
    Assignment assignment;
    {
      const std::scoped_lock lock(mutex_);
      if (!can_assign(rank)) return std::nullopt;
      assignment.batch = schedule_.take(gpus_[rank].has_value());
      ++assigned_;
    }
    try {
      const Batch& batch = assignment.batch;
      for (std::size_t i = 0; i < batch.count; ++i) {
        assignment.requests.push_back(batch.ticket->job.request(batch.first + i));
      }
      return assignment;
    } catch (...) {
      update([&] {
        fail(std::current_exception());
        --assigned_;
      });
      return std::nullopt;
    }
  }

  void accept(Assignment& assignment, Report report) {
    using enum Report::State;
    const std::size_t first = assignment.batch.first + assignment.answered;
    assignment.answered += report.answers.size();
    assignment.seconds += report.seconds;
    std::size_t bytes = 0;
    for (const Bytes& answer : report.answers) bytes += answer.size();

    update([&] {
      if (report.state == finished) Schedule::observe(assignment.batch, assignment.seconds);
      if (report.state == refused) fail(std::make_exception_ptr(InputError(report.error)));
      if (report.state == Report::State::failed) {
        fail(std::make_exception_ptr(std::runtime_error(report.error)));
      }
      if (report.state != working) --assigned_;
      backlog_ += bytes;
      arrivals_.push_back({assignment.batch.ticket, first, std::move(report), bytes});
    });
  }

  void compute() {
    std::optional<Worker> worker;
    std::size_t shares_seen = 0;
    while (true) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closing_ || can_assign(0); });
        if (closing_) return;
      }
      std::optional<Assignment> assignment = try_assign(0);
      if (!assignment) continue;
      if (!worker) worker.emplace(make_work_, briefing_);
      if (std::exchange(shares_seen, shares_) != shares_) worker->share(shared_);
      worker->run(assignment->requests, [&](Report report) {
        accept(*assignment, std::move(report));
        return !failed();
      });
    }
  }

  /// Gives an idle rank its next batch, or tells a busy one that the run has failed.
  void attend(Mailbox& mailbox, int rank, Remote& remote, bool cancel) {
    if (remote.assignment) {
      if (cancel && !std::exchange(remote.cancelled, true)) mailbox.send(rank, Tag::cancel);
      return;
    }
    remote.assignment = try_assign(rank);
    if (!remote.assignment) return;
    remote.cancelled = false;
    if (!std::exchange(remote.briefed, true)) mailbox.send(rank, Tag::briefing, briefing_);
    if (std::exchange(remote.shares_seen, shares_) != shares_) {
      mailbox.send(rank, Tag::shared, *shared_);
    }
    Bytes bytes;
    put_list(bytes, std::exchange(remote.assignment->requests, {}));
    mailbox.send(rank, Tag::batch, std::move(bytes));
  }

  void dispatch() {
    Mailbox mailbox;
    std::vector<Remote> remotes(ranks_);
    while (!ask([&] { return closing_; })) {
      const bool cancel = failed();
      for (int rank = 1; rank < ranks_; ++rank) attend(mailbox, rank, remotes[rank], cancel);
      while (const std::optional<Message> message = mailbox.try_receive()) {
        Remote& remote = remotes[message->source];
        Report report = unpack_report(message->bytes);
        const bool last = report.state != Report::State::working;
        if (!remote.assignment) throw std::logic_error("a report from an idle rank");
        accept(*remote.assignment, std::move(report));
        if (last) remote.assignment.reset();
        attend(mailbox, message->source, remote, failed());
      }
      mailbox.nap();
    }
    for (int rank = 1; rank < ranks_; ++rank) mailbox.send(rank, Tag::dismissal);
    mailbox.flush();
  }

  void dispatch_or_abort() {
    try {
      dispatch();
    } catch (const std::exception& error) {
      World::abort(error.what());
    }
  }

  int ranks_;
  std::vector<std::optional<int>> gpus_;
  MakeWork make_work_;
  // These three change only while no task is assigned.
  Bytes briefing_;
  std::shared_ptr<const Bytes> shared_;
  std::size_t shares_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Schedule schedule_;
  std::deque<Arrival> arrivals_;
  std::size_t backlog_ = 0;
  std::size_t assigned_ = 0;
  std::exception_ptr failure_;
  bool running_ = false;
  bool closing_ = false;

  // Last, so that they are joined before anything above is destroyed.
  std::jthread computer_;
  std::jthread dispatcher_;
};

Farm::Farm(const World& world, MakeWork make_work)
    : state_(std::make_unique<State>(world, std::move(make_work))) {}
Farm::~Farm() = default;

void Farm::brief(Bytes briefing) { state_->brief(std::move(briefing)); }
void Farm::share(Bytes request) { state_->share(std::move(request)); }
std::size_t Farm::gpu_ranks() const { return state_->gpu_ranks(); }
void Farm::submit(Job job) { state_->submit(std::move(job)); }
void Farm::run() { state_->run(); }

}  // namespace ensgen::farm
