#include <thread>

#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>

#include "end_to_end/program.hpp"
#include "statistics/moments.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

using statistics::rms_distance;
using ::testing::HasSubstr;
using Rows = std::vector<std::vector<double>>;

class Study : public ::testing::Test {
 protected:
  Words command(const std::string& folder, const Words& settings = {}) const {
    const Words small{"study.sizes=[20,45]", "study.datasets=2",     "study.repetitions=2",
                      "study.generated=150", "study.reference=2500", "generator.beta-vae.epochs=8"};
    return with(with({"study", source_file("jobs/quick.toml"), "--out", scratch / folder}, small),
                settings);
  }

  std::string errors(const std::string& folder) const {
    return store::read_text(scratch / (folder + "/errors.csv"));
  }
  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(store::read_text(scratch / (folder + "/summary.json")));
  }

  void expect_same_bytes_on_any_rank_count(const Words& settings) const {
    for (const int ranks : {1, 2, 3, 5}) {
      expect_success(run(command(std::to_string(ranks), settings), ranks));
      EXPECT_EQ(errors(std::to_string(ranks)), errors("1")) << ranks << " ranks";
    }
  }

  Scratch scratch;
};

TEST_F(Study, ErrorsDoNotDependOnTheRankCount) { expect_same_bytes_on_any_rank_count({}); }

TEST_F(Study, NorWithSupernodesAndTheThesissNetwork) {
  expect_same_bytes_on_any_rank_count(
      {"problem.mesh.cells=64", "study.reference=300",
       "generator.beta-vae={epochs=2,hidden=[266,348],dropout=0.25,loss='ssmd',output='sigmoid'}"});
}

TEST_F(Study, NorWithFewerTasksThanRanks) {
  expect_same_bytes_on_any_rank_count({"study.sizes=[2]", "study.datasets=1", "study.reference=2"});
}

TEST_F(Study, TheStoreAgreesWithTheTruthAndWithTheErrors) {
  const Outcome outcome = run(command("run", {"study.reference=8192"}), 2);
  expect_success(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("monte-carlo"));
  EXPECT_THAT(outcome.error, HasSubstr("trainings 4/4"));
  EXPECT_EQ(summary("run")["solves"], 2 * 45 + 8192);
  EXPECT_TRUE(errors("run").starts_with("generator,size,dataset,repetition,mean_error,std_error,"));

  const HighFive::File file(scratch / "run/results.h5");
  const auto mean = file.getDataSet("reference/mean").read<std::vector<double>>();
  const auto deviation = file.getDataSet("reference/std").read<std::vector<double>>();
  const std::string truth = source_file("tests/data/blocks2x2-cells21.statistics.csv");
  for (const auto& [name, field] : {std::pair{"mean", mean}, {"std", deviation}}) {
    const double error = rms_distance(field, read_csv(truth, {name}).values());
    const double claimed = summary("run")["reference"][std::string(name) + "_error"];
    EXPECT_LT(claimed, 1e-4) << name;
    EXPECT_LT(error, 3 * claimed) << name;
  }

  // Rows: Monte Carlo for (20, 1), (20, 2), (45, 1), (45, 2), then two for each of those models.
  const Matrix<double> table = read_csv(scratch / "run/errors.csv", {"mean_error", "std_error"});
  ASSERT_EQ(table.rows(), 12U);
  const auto solutions = file.getDataSet("datasets/2/solutions").read<Rows>();
  statistics::Moments prefix(484);
  for (std::size_t i = 0; i < 20; ++i) prefix.add(solutions[i]);
  EXPECT_DOUBLE_EQ(table(1, 0), rms_distance(prefix.mean(), mean));
  EXPECT_DOUBLE_EQ(table(1, 1), rms_distance(prefix.standard_deviation(), deviation));
  EXPECT_NE(file.getDataSet("datasets/1/solutions").read<Rows>()[0], solutions[0]);

  const HighFive::Group model = file.getGroup("models/beta-vae/size-45/dataset-2");
  const auto means = model.getDataSet("ensembles/mean").read<Rows>();
  EXPECT_DOUBLE_EQ(table(11, 0), rms_distance(means[1], mean));
  EXPECT_NE(means[0], means[1]);
  EXPECT_EQ(model.getDataSet("history/validation/kl").getElementCount(), 8U);
  EXPECT_EQ(model.getDataSet("model/encoder/1/weight").getElementCount(), 484U * 128);
  EXPECT_EQ(file.getAttribute("format_version").read<int>(), 2);
  EXPECT_THAT(file.getAttribute("case").read<std::string>(), HasSubstr("study.reference = 8192"));
}

TEST_F(Study, KilledRunsContinueToTheSameBytes) {
  const Words longer{"generator.beta-vae.epochs=60"};
  expect_success(run(command("unbroken", longer)));
  const std::uintmax_t full = std::filesystem::file_size(scratch / "unbroken/journal.ensgen");
  for (const std::uintmax_t percent : {0, 2, 30, 60, 99}) {
    const Process process(command("killed", longer), 0);
    std::error_code absent;
    while (!process.has_ended() && (std::filesystem::file_size(scratch / "killed/journal.ensgen",
                                                               absent) < full * percent / 100 ||
                                    absent)) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    process.kill();
    process.wait();
  }
  expect_success(run(command("killed", longer), 3));
  EXPECT_EQ(errors("killed"), errors("unbroken"));
  EXPECT_EQ(summary("killed")["trainings_reused"], 4);
}

TEST_F(Study, ALargerStudyReusesASmallerOneAndEqualsAFreshOne) {
  const Words larger{"study.sizes=[20,45,60]", "study.datasets=3", "study.repetitions=3"};
  expect_success(run(command("grown")));
  expect_success(run(command("grown", larger), 2));
  expect_success(run(command("fresh", larger)));
  EXPECT_EQ(errors("grown"), errors("fresh"));
  EXPECT_EQ(summary("grown")["solves_reused"], 2 * 45 + 2500);
  EXPECT_EQ(summary("grown")["trainings_reused"], 4);

  expect_success(run(command("grown", {"generator.beta-vae.beta=0.5"})));
  EXPECT_EQ(summary("grown")["solves_reused"], summary("grown")["solves"]);
  EXPECT_EQ(summary("grown")["trainings_reused"], 0);
}

TEST_F(Study, AFolderBelongsToItsProblemAndSeed) {
  expect_success(run(command("run")));
  const std::string journal = store::read_text(scratch / "run/journal.ensgen");
  const std::string before = errors("run");
  expect_refusal(run(command("run", {"seed=2"}), 2), "`seed = 1`, but this case has `seed = 2`");
  expect_refusal(run(command("run", {"problem.mesh.cells=8"})), "problem.mesh.cells = 21");
  Words loose = command("run");
  loose.insert(loose.end(), {"-pc_type", "jacobi", "-ksp_rtol", "1e-2"});
  expect_refusal(run(loose), "-ksp_rtol 1e-2 -pc_type jacobi");
  EXPECT_TRUE(store::read_text(scratch / "run/journal.ensgen") == journal);

  std::filesystem::remove(scratch / "run/journal.ensgen");
  expect_refusal(run(command("run")), "would be overwritten");
  EXPECT_EQ(errors("run"), before);
}

TEST_F(Study, ABadCaseIsRefusedBeforeAnyWork) {
  expect_refusal(run(command("run", {"study.generated=0"}), 3), "study.generated");
  EXPECT_FALSE(std::filesystem::exists(scratch / "run"));
}

TEST_F(Study, ADivergedModelIsReportedAndEndsNothing) {
  const Outcome outcome = run(command("run", {"generator.beta-vae.learning_rate=1e9"}));
  expect_success(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("2 of 2 models diverged"));
  EXPECT_THAT(errors("run"), HasSubstr("beta-vae,20,1,1,nan,nan"));
}

TEST_F(Study, TheThesissCaseRunsAndShowsItsCollapse) {
  const Outcome outcome =
      run(with({"study", source_file("jobs/thesis.toml"), "--out", scratch / "run"},
               {"study.sizes=[200]", "study.datasets=1", "generator.beta-vae.epochs=150"}));
  expect_success(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("collapsed"));
}

TEST_F(Study, ContinuesARunStoredInFormat1) {
  std::filesystem::copy(source_file("tests/data/stored-run-1"), scratch / "run");
  const Words columns{"size", "dataset", "repetition", "mean_error", "std_error"};
  const Matrix<double> stored = read_csv(scratch / "run/errors.csv", columns);
  const Words again{"study", scratch / "run/case.toml", "--out", scratch / "run"};
  expect_success(run(again));
  EXPECT_EQ(summary("run")["solves_reused"], summary("run")["solves"]);
  EXPECT_EQ(summary("run")["trainings_reused"], summary("run")["trainings"]);
  EXPECT_THAT(read_csv(scratch / "run/errors.csv", columns).values(),
              ::testing::Pointwise(::testing::DoubleNear(1e-14), stored.values()));

  // New ensembles need the stored models, and new solves must continue the stored stream.
  expect_success(run(with(again, {"study.generated=50", "study.sizes=[6,9]"})));
  EXPECT_EQ(summary("run")["trainings_reused"], 1);
  expect_success(run(with({"study", scratch / "run/case.toml", "--out", scratch / "fresh"},
                          {"study.sizes=[6,9]"})));
  const auto parameters = [&](const std::string& folder) {
    return HighFive::File(scratch / (folder + "/results.h5"))
        .getDataSet("datasets/1/parameters")
        .read<Rows>();
  };
  EXPECT_THAT(parameters("run")[5],
              ::testing::Pointwise(::testing::DoubleNear(1e-14), parameters("fresh")[5]));
}

}  // namespace
}  // namespace ensgen::testing
