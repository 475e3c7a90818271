#include "farm/farm.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "farm/assignment.hpp"
#include "farm/mailbox.hpp"
#include "farm/stop.hpp"
#include "farm/worker.hpp"

namespace ensgen::farm {
namespace {

/// Answers that wait to be collected. Beyond this, ranks pause until a slow disk catches up.
constexpr std::size_t backlog_limit = std::size_t{256} << 20U;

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
      : communicator_(world.communicator()),
        ranks_(world.size()),
        gpus_(world.gpus()),
        make_work_(std::move(make_work)),
        schedule_(ranks_) {
    computer_ = std::jthread([this] { compute(); });
    if (ranks_ > 1) dispatcher_ = std::jthread([this] { dispatch_or_abort(); });
  }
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

  void run(const std::function<void()>& pulse) {
    update([&] {
      running_ = true;
      heed_stop_signal();
    });
    for (std::optional<Arrival> arrival; await(arrival);) {
      try {
        arrival ? arrival->hand_over() : pulse();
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

  // These three need the lock.
  void fail(std::exception_ptr error) {
    if (!failure_) failure_ = std::move(error);
  }
  void heed_stop_signal() {
    stopping_ = stopping_ || stop_signal_came();
    if (stopping_ && (assigned_ > 0 || !schedule_.empty()))
      fail(std::make_exception_ptr(Stopped()));
  }
  bool can_assign(int rank) const {
    return running_ && !failure_ && schedule_.has_work(gpus_[rank].has_value()) &&
           backlog_ < backlog_limit;
  }

  bool failed() {
    return ask([&] { return failure_ != nullptr; });
  }

  /// Returns false once the run is over. Leaves `arrival` empty if none comes soon.
  bool await(std::optional<Arrival>& arrival) {
    arrival.reset();
    std::unique_lock lock(mutex_);
    heed_stop_signal();
    const auto is_over = [&] { return assigned_ == 0 && (failure_ || schedule_.empty()); };
    changed_.wait_for(lock, std::chrono::milliseconds(100),
                      [&] { return !arrivals_.empty() || is_over(); });
    if (arrivals_.empty()) return !is_over();
    arrival = std::move(arrivals_.front());
    arrivals_.pop_front();
    backlog_ -= arrival->bytes();
    changed_.notify_all();
    return true;
  }

  std::optional<Assignment> try_assign(int rank) {
    Batch batch;
    {
      const std::scoped_lock lock(mutex_);
      if (!can_assign(rank)) return std::nullopt;
      batch = schedule_.take(gpus_[rank].has_value());
      ++assigned_;
    }
    try {
      return Assignment(std::move(batch));
    } catch (...) {
      update([&] {
        fail(std::current_exception());
        --assigned_;
      });
      return std::nullopt;
    }
  }

  void accept(Assignment& assignment, Report received) {
    using enum Report::State;
    Arrival arrival = assignment.receive(std::move(received));
    Report& report = arrival.report;
    update([&] {
      if (report.state == finished) Schedule::observe(assignment.batch, assignment.seconds);
      // Unless something failed before, the rank cancelled it on the signal.
      if (report.state == cancelled) fail(std::make_exception_ptr(Stopped()));
      if (report.state == refused) fail(std::make_exception_ptr(InputError(report.error)));
      if (report.state == Report::State::failed) {
        fail(std::make_exception_ptr(std::runtime_error(report.error)));
      }
      if (report.state != working) --assigned_;
      // A running task does not pause for the disk, and will send a newer one.
      if (!failure_ && backlog_ >= backlog_limit) Bytes().swap(report.checkpoint);
      backlog_ += arrival.bytes();
      arrivals_.push_back(std::move(arrival));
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
      if (!worker) worker.emplace(make_work_, briefing_, ranks_);
      if (std::exchange(shares_seen, shares_) != shares_) worker->share(shared_);
      worker->run(assignment->tasks, [&](Report report) {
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
    mailbox.send(rank, Tag::batch, pack(std::exchange(remote.assignment->tasks, {})));
  }

  void dispatch() {
    Mailbox mailbox(communicator_);
    std::vector<Remote> remotes(ranks_);
    while (!ask([&] { return closing_; })) {
      const bool cancel = failed();
      for (int rank = 1; rank < ranks_; ++rank) attend(mailbox, rank, remotes[rank], cancel);
      while (const std::optional<Message> message = mailbox.try_receive()) {
        if (message->tag == Tag::stop) {
          update([&] { stopping_ = true; });
          continue;
        }
        Remote& remote = remotes[message->source];
        auto report = unpack<Report>(message->bytes);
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
      World::abort(message_of(error));
    }
  }

  MPI_Comm communicator_;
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
  bool stopping_ = false;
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
void Farm::run(const std::function<void()>& pulse) { state_->run(pulse); }

}  // namespace ensgen::farm
