// No test here measures time. Each waits for a sign in the run's folder, and then acts.

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/record.hpp"
#include "core/seed.hpp"
#include "end_to_end/program.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

using std::filesystem::exists;
using ::testing::HasSubstr;

void wait_for(const Process& process, const std::function<bool()>& sign) {
  while (!process.has_ended() && !sign()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void expect_stop(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 75) << outcome.error;
  EXPECT_EQ(occurrences(outcome.error, "ensgen: stopped on SIGUSR1"), 1U) << outcome.error;
}

class Cluster : public ::testing::Test {
 protected:
  Words command(const std::string& name, const std::string& folder) const {
    return with({name, source_file("jobs/quick.toml"), "--out", scratch / folder},
                {"study.sizes=[20,45]", "study.datasets=2", "study.repetitions=2",
                 "study.generated=150", "study.reference=2500", "generator.beta-vae.epochs=20",
                 "estimate.solves=64", "tune.trials=4", "tune.size=40"});
  }

  std::string read(const std::string& file) const { return store::read_text(scratch / file); }

  std::uintmax_t journal_size(const std::string& folder) const {
    const std::string path = scratch / (folder + "/journal.ensgen");
    return exists(path) ? std::filesystem::file_size(path) : 0;
  }

  /// Kills the master and then a worker, each at a random point of the journal.
  void expect_to_survive_kills(const std::string& name, const std::string& table) const {
    expect_success(run(command(name, "unbroken")));
    const auto full = static_cast<double>(journal_size("unbroken"));
    for (const int victim : {0, 1}) {
      const double share = (victim + unit_interval(Seed(victim).child(name).bits())) / 2;
      const Process process(command(name, "killed"), 2);
      wait_for(process, [&] { return static_cast<double>(journal_size("killed")) > share * full; });
      process.signal_rank(victim, SIGKILL);
      process.wait();
    }
    expect_success(run(command(name, "killed")));
    EXPECT_EQ(read("killed/" + table), read("unbroken/" + table));
    EXPECT_EQ(journal_size("killed"), journal_size("unbroken")) << "a task was saved twice";
  }

  std::filesystem::path checkpoint(const std::string& folder) const {
    return std::filesystem::directory_iterator(scratch / folder + "/journal.ensgen.checkpoints")
        ->path();
  }

  /// Of the only training in the folder's only checkpoint.
  std::int64_t steps_saved(const std::string& folder) const {
    const Bytes entry = store::read_text(checkpoint(folder));
    const auto key_size = ByteReader(std::string_view(entry).substr(4)).number<std::uint32_t>();
    const Record states = decode(std::string_view(entry).substr(24 + key_size));
    return field<std::int64_t>(decode(std::get<Bytes>(states.begin()->second)), "steps");
  }

  Scratch scratch;
};

TEST_F(Cluster, AStudySurvivesKills) { expect_to_survive_kills("study", "errors.csv"); }
TEST_F(Cluster, AnEstimateSurvivesKills) { expect_to_survive_kills("estimate", "statistics.csv"); }
TEST_F(Cluster, ATuningSurvivesKills) { expect_to_survive_kills("tune", "trials.csv"); }

TEST_F(Cluster, AnEndlessTrainingShowsItsStatusKeepsOthersOutAndGoesOnAfterEachStop) {
  const Words endless = with(command("study", "run"), {"study.sizes=[20]", "study.datasets=1",
                                                       "generator.beta-vae.epochs=1000000"});
  const Process first(endless, 2);
  wait_for(first, [&] { return exists(scratch / "run/status.json"); });
  expect_refusal(run(endless), "another run");
  wait_for(first, [&] { return exists(scratch / "run/journal.ensgen.checkpoints"); });
  EXPECT_THAT(read("run/status.json"), HasSubstr(R"("state": "running")"));
  first.signal_rank(1, SIGUSR1);
  expect_stop(first.wait());
  EXPECT_THAT(read("run/status.json"), HasSubstr(R"("state": "stopped")"));
  const std::int64_t steps = steps_saved("run");
  const std::uintmax_t size = journal_size("run");
  const auto saved = last_write_time(checkpoint("run"));

  // The first line of progress comes long before a fresh training would get that far.
  const Process second(endless, 0);
  wait_for(second, [&] { return occurrences(second.error_so_far(), " left") > 0; });
  second.signal(SIGUSR1);
  expect_stop(second.wait());
  EXPECT_TRUE(last_write_time(checkpoint("run")) > saved);
  EXPECT_GE(steps_saved("run"), steps);
  EXPECT_EQ(journal_size("run"), size);
}

TEST_F(Cluster, ASignalBeforeMpiHasStartedStopsInOrder) {
  const Process process(command("study", "run"), 0);
  wait_for(process, [&] {
    return store::read_text("/proc/" + std::to_string(process.id()) + "/comm") == "ensgen-farm\n";
  });
  process.signal(SIGUSR1);
  expect_stop(process.wait());
}

TEST_F(Cluster, AFullDiskAndCutFilesLoseNothingElse) {
  const Words study = with(command("study", "run"), {"study.generators=['pca']"});
  expect_success(run(study));
  const std::string table = read("run/errors.csv");
  const std::uintmax_t full = journal_size("run");
  EXPECT_THAT(read("run/status.json"), HasSubstr(R"("state": "finished")"));
  std::filesystem::resize_file(scratch / "run/journal.ensgen", full / 3);
  std::filesystem::resize_file(scratch / "run/results.h5", 5000);
  expect_refusal(run({"generate", scratch / "run", "--count", "1", "--out", scratch / "u.csv"}),
                 "results.h5");

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{2 * full / 3, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const Outcome outcome = run(study);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("cannot write " + scratch / "run/journal.ensgen"));
  EXPECT_THAT(read("run/status.json"), HasSubstr(R"("state": "unfinished")"));
  EXPECT_EQ(read("run/errors.csv"), table);

  std::filesystem::remove(scratch / "run/errors.csv");
  expect_success(run(study));
  EXPECT_EQ(read("run/errors.csv"), table);
  EXPECT_EQ(journal_size("run"), full);
}

TEST_F(Cluster, CopiesFromAPlainSrunAreRefused) {
  setenv("SLURM_STEP_NUM_TASKS", "4", 1);
  const Outcome outcome = run(command("study", "run"));
  unsetenv("SLURM_STEP_NUM_TASKS");
  expect_refusal(outcome, "srun --mpi=pmix");
  EXPECT_FALSE(exists(scratch / "run"));
}

}  // namespace
}  // namespace ensgen::testing
