// No test here measures time. Tasks that must overlap wait for each other instead, so a farm that
// fails to overlap them hangs until the test's limit.

#include "farm/farm.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "core/error.hpp"
#include "farm/checkpoint.hpp"
#include "farm/stop.hpp"
#include "farm/worker.hpp"
#include "support/files.hpp"
#include "support/mpi_main.hpp"

namespace ensgen::farm {
namespace {

using ::testing::StrEq;
using ::testing::ThrowsMessage;
using testing::world;

void on_farm(const MakeWork& make_work, const std::function<void(Farm&)>& master) {
  if (!world().is_master()) {
    serve(world(), make_work);
    return;
  }
  Farm farm(world(), make_work);
  farm.brief("briefing ");
  master(farm);
}

/// `work` must outlive the result.
template <class Function>
MakeWork always(const Function& work) {
  return [&work](const Bytes&) -> Work { return work; };
}

Work echo(const Bytes& briefing) {
  return [briefing](const Bytes& request, const Tick&) { return briefing + request; };
}

Bytes number(std::size_t task) { return std::to_string(task); }
void discard(std::size_t /*task*/, const Bytes& /*answer*/) {}
void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

TEST(Farm, EachTaskIsAnsweredOnce) {
  on_farm(echo, [](Farm& farm) {
    for (const std::size_t count : {0, 1, 2, 7, 20'000}) {
      std::vector<int> times(count);
      double advanced = 0;
      const auto collect = [&](std::size_t task, const Bytes& answer) {
        EXPECT_EQ(answer, "briefing " + number(task));
        ++times[task];
      };
      farm.submit({.count = count,
                   .request = number,
                   .collect = collect,
                   .advance = [&](double tasks, double) { advanced += tasks; }});
      farm.run();
      EXPECT_THAT(times, ::testing::Each(1));
      EXPECT_EQ(advanced, static_cast<double>(count));
    }
  });
}

TEST(Farm, EveryTaskSeesWhatWasLastShared) {
  const MakeWork remembering = [](const Bytes&) -> Work {
    return [seen = Bytes()](const Bytes& request, const Tick&) mutable {
      if (!request.empty()) seen = request;
      pause_briefly();
      return seen;
    };
  };
  on_farm(remembering, [](Farm& farm) {
    for (const Bytes value : {"first", "second"}) {
      farm.share("replaced");
      farm.share(value);
      for (const std::size_t count : {1, 50}) {
        farm.submit({.count = count,
                     .request = [](std::size_t) { return Bytes(); },
                     .collect = [&](std::size_t, const Bytes& seen) { EXPECT_EQ(seen, value); }});
        farm.run();
      }
    }
  });
}

/// Runs jobs of both kinds. Returns the ranks that took each.
std::array<std::set<int>, 2> ranks_by_kind() {
  const auto name_rank = [](const Bytes&, const Tick&) {
    pause_briefly();
    return std::to_string(world().rank());
  };
  std::array<std::set<int>, 2> ranks;
  on_farm(always(name_rank), [&](Farm& farm) {
    for (const bool on_gpu : {false, true}) {
      const auto collect = [&, on_gpu](std::size_t, const Bytes& rank) {
        ranks[on_gpu ? 1 : 0].insert(std::stoi(rank));
      };
      farm.submit({.count = 60, .request = number, .collect = collect, .on_gpu = on_gpu});
    }
    farm.run();
  });
  return ranks;
}

TEST(Farm, GpusGoToRanksInOrderAndTrainingsToThose) {
  const std::vector<std::string> four{"a", "b", "c", "d"};
  for (const int gpus : {4, 1, 0}) {
    world().bind_gpus({four.begin(), four.begin() + gpus});
    EXPECT_EQ(world().gpu(), world().rank() < gpus ? std::optional(world().rank()) : std::nullopt);
    const auto [solves, trainings] = ranks_by_kind();
    if (!world().is_master()) continue;
    EXPECT_FALSE(solves.empty() || trainings.empty());
    EXPECT_THAT(trainings, ::testing::Each(::testing::Lt(gpus > 0 ? gpus : world().size())));
  }
}

TEST(Farm, RanksThatSeeTheirOwnGpusKeepThem) {
  // As under SLURM's binding: the master sees none, and each two workers see the same one.
  const int rank = world().rank();
  world().bind_gpus(rank == 0 ? std::vector<std::string>() : std::vector{number((rank + 1) / 2)});
  EXPECT_EQ(world().gpu(), rank % 2 == 1 ? std::optional(0) : std::nullopt);
  const auto [solves, trainings] = ranks_by_kind();
  for (const int taker : trainings) EXPECT_TRUE(taker % 2 == 1 || world().size() == 1);
  world().bind_gpus({});
}

TEST(Farm, WorkersLeaveAFarmThatNeverRan) {
  bool made = false;
  const MakeWork make = [&](const Bytes& briefing) {
    made = true;
    return echo(briefing);
  };
  on_farm(make, [](Farm&) {});
  EXPECT_FALSE(made);
}

TEST(Farm, CarriesBytesOfAnyLength) {
  on_farm(echo, [](Farm& farm) {
    const auto request = [](std::size_t task) {
      return Bytes(task < 300 ? task : 3'000'000 + task, static_cast<char>(task));
    };
    std::size_t intact = 0;
    farm.submit(
        {.count = 310, .request = request, .collect = [&](std::size_t task, const Bytes& answer) {
           intact += answer == "briefing " + request(task) ? 1 : 0;
         }});
    farm.run();
    EXPECT_EQ(intact, 310U);
  });
}

TEST(Farm, CollectingMaySubmit) {
  on_farm(echo, [](Farm& farm) {
    int links = 0;
    Job job{.request = number};
    job.collect = [&](std::size_t, const Bytes&) {
      if (++links < 20) farm.submit(job);
    };
    farm.submit(job);
    farm.run();
    EXPECT_EQ(links, 20);
  });
}

/// Signs in at a folder and waits until every rank has.
Bytes meet(const Bytes& folder, const Tick& /*tick*/) {
  const Bytes name = std::to_string(getpid());
  std::ofstream(folder + name) << name;
  while (std::distance(std::filesystem::directory_iterator(folder), {}) < world().size()) {
    pause_briefly();
  }
  return name;
}

Job meeting(const testing::Scratch& folder) {
  return {.count = static_cast<std::size_t>(world().size()),
          .request = [&](std::size_t) { return folder / ""; },
          .collect = discard};
}

TEST(Farm, AllRanksComputeAtOnceTheMasterIncluded) {
  on_farm(always(meet), [](Farm& farm) {
    const testing::Scratch folder;
    std::set<Bytes> processes;
    Job job = meeting(folder);
    job.collect = [&](std::size_t, const Bytes& answer) { processes.insert(answer); };
    farm.submit(job);
    farm.run();
    EXPECT_EQ(processes.size(), job.count);
  });
}

TEST(Farm, WorkersAreServedWhileTheMasterComputesAndCollects) {
  if (world().size() == 1) GTEST_SKIP() << "needs a worker";
  constexpr std::size_t count = 500;
  std::atomic<std::size_t> handed_out = 0;
  const auto wait_for_the_workers = [&] {
    while (world().is_master() && handed_out < count) pause_briefly();
  };
  const Work work = [&](const Bytes& request, const Tick&) {
    wait_for_the_workers();
    return request;
  };
  on_farm(always(work), [&](Farm& farm) {
    std::size_t collected = 0;
    farm.submit({.count = count,
                 .request = [&](std::size_t) { return number(++handed_out); },
                 .collect =
                     [&](std::size_t, const Bytes&) {
                       wait_for_the_workers();
                       ++collected;
                     }});
    farm.run();
    EXPECT_EQ(collected, count);
  });
}

TEST(Farm, OneFailureCancelsEndlessTasksAndIsThrownOnce) {
  const Work work = [](const Bytes& request, const Tick& tick) -> Bytes {
    meet(request.substr(1), tick);
    if (request.front() == '!') throw std::runtime_error("the task broke");
    while (true) {
      tick(0.5);
      pause_briefly();
    }
  };
  on_farm(always(work), [](Farm& farm) {
    for (int culprit = 0; culprit < world().size(); ++culprit) {
      const testing::Scratch folder;
      Job job = meeting(folder);
      job.request = [&](std::size_t task) {
        return (std::cmp_equal(task, culprit) ? "!" : " ") + (folder / "");
      };
      farm.submit(job);
      EXPECT_THAT([&] { farm.run(); }, ThrowsMessage<std::runtime_error>(StrEq("the task broke")));
    }
  });
}

TEST(Farm, AnswersBeforeAFailureAreKeptAndBadInputStaysBadInput) {
  const Work work = [](const Bytes& request, const Tick&) {
    if (request == "700") throw InputError("bad value");
    return request;
  };
  on_farm(always(work), [](Farm& farm) {
    std::set<std::size_t> kept;
    farm.submit({.count = 5000, .request = number, .collect = [&](std::size_t task, const Bytes&) {
                   kept.insert(task);
                 }});
    EXPECT_EQ(testing::refusal_of([&] { farm.run(); }), "bad value");
    EXPECT_TRUE(kept.contains(699));
    EXPECT_FALSE(kept.contains(700));
  });
}

TEST(Farm, AFailureInSettingUpIsReported) {
  on_farm([](const Bytes&) -> Work { throw std::runtime_error("no solver"); },
          [](Farm& farm) {
            farm.submit({.count = 100, .request = number, .collect = discard});
            EXPECT_THAT([&] { farm.run(); }, ThrowsMessage<std::runtime_error>(StrEq("no solver")));
          });
}

TEST(Farm, AFailureInACallbackIsReported) {
  on_farm(echo, [](Farm& farm) {
    const auto fail = [](auto&&...) -> Bytes { throw std::runtime_error("disk full"); };
    for (const Job& job : {Job{.count = 100, .request = fail, .collect = discard},
                           Job{.count = 100, .request = number, .collect = fail}}) {
      farm.submit(job);
      EXPECT_THAT([&] { farm.run(); }, ThrowsMessage<std::runtime_error>(StrEq("disk full")));
    }
  });
}

// Before `main`, and so before MPI's threads.
[[maybe_unused]] const bool signal_is_held = (hold_stop_signal(), true);

TEST(Farm, ASignalToAnyRankStopsAllAndTheirStatesComeBack) {
  int signalled = 0;
  const Work work = [&](const Bytes& folder, const Tick& tick) -> Bytes {
    if (const Record first = tick.resumed("first"); !first.empty())
      return field<Bytes>(first, "by");
    const Bytes name = meet(folder, tick);
    const Tick::Snapshot state = [&] { return Record{{"by", name}}; };
    try {
      if (world().rank() == signalled) {
        kill(getpid(), SIGUSR1);
        tick(0.5, "first", state);
        return "the very next tick must throw";
      }
      while (true) {
        tick(0.5, "first", state);
        pause_briefly();
      }
    } catch (const std::exception&) {
      throw std::runtime_error("a cancellation in disguise");
    }
  };
  for (; signalled < world().size(); ++signalled) {
    std::map<std::size_t, Bytes> kept;
    on_farm(always(work), [&](Farm& farm) {
      const testing::Scratch folder;
      Job job = meeting(folder);
      job.keep = [&](std::size_t task, const Bytes& checkpoint) { kept[task] = checkpoint; };
      farm.submit(job);
      EXPECT_THROW(farm.run(), Stopped);
      EXPECT_EQ(kept.size(), job.count);
      farm.run();  // With nothing to do, there is nothing to stop.
      farm.submit(job);
      EXPECT_THROW(farm.run(), Stopped);
    });
    std::signal(SIGUSR1, SIG_IGN);  // This discards the pending one.
    std::signal(SIGUSR1, SIG_DFL);
    on_farm(always(work), [&](Farm& farm) {
      std::set<Bytes> names;
      farm.submit({.count = kept.size(),
                   .request = number,
                   .collect = [&](std::size_t, const Bytes& name) { names.insert(name); },
                   .resume = [&](std::size_t task) { return kept.at(task); }});
      farm.run();
      EXPECT_EQ(names.size(), kept.size());
    });
  }
}

TEST(Checkpoint, KeepsEachComputationOfATaskApart) {
  Checkpoint first({}, 1);
  first.renew("pilot", {{"step", 1.0}});
  Checkpoint second(first.renew("fit", {{"step", 2.0}}), 1);
  const Checkpoint third(second.renew("pilot", {{"step", 3.0}}), 1);
  EXPECT_EQ(third.state("pilot"), (Record{{"step", 3.0}}));
  EXPECT_EQ(third.state("fit"), (Record{{"step", 2.0}}));
  EXPECT_TRUE(third.state("other").empty());
}

}  // namespace
}  // namespace ensgen::farm
