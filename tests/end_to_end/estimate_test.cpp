#include <cmath>
#include <numbers>

#include <highfive/H5File.hpp>
#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "end_to_end/program.hpp"
#include "statistics/moments.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

using statistics::rms;
using statistics::rms_distance;
using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using Rows = std::vector<std::vector<double>>;

Words all_statistics() {
  return {"estimate.quantiles=[0.05,0.5,0.95]", "estimate.thresholds=[0.4]"};
}

/// D1 and D2 side by side, uniform on [1, 2], so that u = D1 / (D1 + D2) in the middle.
Words layers() {
  return {"problem.mesh.cells=4",
          "problem.coefficient={blocks=[2,1],distribution={kind='uniform',min=1,max=2}}",
          "estimate.quantiles=[0.125,0.5]",
          "estimate.quantities.middle={kind='point',at=[0.5,0.3],thresholds=[0.6]}",
          "estimate.quantities.'=out, \"x\"'={kind='flux',boundary='right'}"};
}

class Estimate : public ::testing::Test {
 protected:
  Words command(const std::string& folder, const Words& settings = {}) const {
    return with({"estimate", source_file("jobs/quick.toml"), "--out", scratch / folder, "--set",
                 "estimate={}"},
                settings);
  }

  std::string text(const std::string& file) const { return store::read_text(scratch / file); }

  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(text(folder + "/summary.json"));
  }

  std::vector<double> column(const std::string& folder, const std::string& name) const {
    return read_csv(scratch / (folder + "/statistics.csv"), {name}).column(0);
  }

  double error(const std::string& folder, const std::string& name) const {
    const std::string truth = source_file("tests/data/blocks2x2-cells21.statistics.csv");
    return rms_distance(column(folder, name), read_csv(truth, {name}).values());
  }

  void expect_consistent_tails(const std::string& folder) const {
    const Matrix<double> rows = read_csv(
        scratch / (folder + "/statistics.csv"),
        {"q0.05", "q0.5", "q0.95", "p_above_0.4_low", "p_above_0.4", "p_above_0.4_high", "std"});
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      ASSERT_TRUE(std::ranges::is_sorted(rows.row(i).first(3)));
      ASSERT_TRUE(std::ranges::is_sorted(std::array{0.0, rows(i, 3), rows(i, 4), rows(i, 5), 1.0}));
      ASSERT_GE(rows(i, 6), 0);
    }
  }

  Scratch scratch;
};

TEST_F(Estimate, TheDefaultsMatchTheTruthToSixDigits) {
  const Outcome outcome = run(command("run", all_statistics()), 2);
  expect_success(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("minimal-residual (picked by auto)"));
  EXPECT_THAT(outcome.out, HasSubstr("mesh is not included"));
  EXPECT_TRUE(text("run/statistics.csv")
                  .starts_with("x,y,mean,mean_halfwidth,std,std_halfwidth,q0.05,q0.05_low,"));
  EXPECT_EQ(summary("run")["solves"], 128);
  EXPECT_LT(error("run", "mean"), 1e-6);
  EXPECT_LT(error("run", "std"), 5e-6);
  for (const char* name : {"q0.05", "q0.5", "q0.95"}) EXPECT_LT(error("run", name), 1e-3);
  EXPECT_NEAR(summary("run")["mean_halfwidth"], rms(column("run", "mean_halfwidth")), 1e-12);
  expect_consistent_tails("run");

  const HighFive::File file(scratch / "run/results.h5");
  EXPECT_EQ(file.getDataSet("statistics/mean").read<std::vector<double>>(), column("run", "mean"));
}

TEST_F(Estimate, EveryGeneratorAndDesignGivesTheSameBytesOnAnyRankCount) {
  const std::vector<Words> cases{
      {"estimate.solves=45"},
      {"estimate.generator=gaussian-process", "estimate.design=latin-hypercube"},
      {"estimate.generator=cvae", "generator.cvae.epochs=30", "estimate.generated_design=random"},
      {"estimate.generator=none", "estimate.design=random"},
      {"problem.mesh.cells=30", "problem.source=3", "estimate.tolerance=1e-2",
       "problem.coefficient={kind='lognormal-field',covariance='matern',terms=12}",
       "estimate.quantities.out={kind='flux',boundary='left'}"}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const int ranks : {1, 2, 3}) {
      const std::string folder = formatted("{}-{}", i, ranks);
      const Words settings{"estimate.solves=50", "estimate.generated=5000"};
      expect_success(run(with(with(command(folder, all_statistics()), settings), cases[i]), ranks));
      for (const std::string file : {"/statistics.csv", "/quantities.csv"}) {
        EXPECT_TRUE(text(folder + file) == text(formatted("{}-1{}", i, file))) << folder;
      }
    }
    expect_consistent_tails(formatted("{}-1", i));
  }
}

TEST_F(Estimate, NarrowIntervalsHoldTheClosedFormsOfQuantities) {
  const double log2 = std::numbers::ln2;
  const double log3 = std::log(3);
  const std::vector<std::tuple<std::string, std::string, double>> truths{
      {"middle", "mean", 0.5},
      {"middle", "std", std::sqrt(0.75 + 5 * log3 - 9 * log2)},
      {"middle", "q0.5", 0.5},
      {"middle", "p_above_0.6", 1. / 12},
      {"=out, \"x\"", "mean", 4 + 12 * log3 - 68 * log2 / 3}};
  // The estimator's coverage is tested in process. This is for the quantities that it is given.
  expect_success(
      run(with(command("run", layers()), {"estimate.solves=32", "estimate.confidence=0.999"})));
  for (const auto& [quantity, statistic, truth] : truths) {
    const nlohmann::json found = summary("run")["quantities"][quantity][statistic];
    const double widest = statistic == "mean" || statistic == "std" ? 1e-4 : 5e-3;
    EXPECT_THAT(truth - found["low"].get<double>(), AllOf(Ge(0), Le(widest))) << statistic;
    EXPECT_THAT(found["high"].get<double>() - truth, AllOf(Ge(0), Le(widest))) << statistic;
  }
  EXPECT_THAT(text("run/quantities.csv"), HasSubstr("\n\"'=out, \"\"x\"\"\",mean,"));
}

TEST_F(Estimate, AToleranceSpendsWhatItNeedsOrExitsWithThree) {
  const Outcome starved = run(command("run", {"estimate.tolerance=1e-5", "estimate.solves=20"}), 2);
  EXPECT_EQ(starved.status, 3);
  EXPECT_THAT(starved.error, HasSubstr("raise `estimate.solves`"));
  EXPECT_EQ(summary("run")["tolerance_met"], false);
  EXPECT_LT(error("run", "mean"), 1e-2);

  const Outcome few = run(command("run", {"estimate.tolerance=1e-5", "estimate.generated=2048"}));
  EXPECT_EQ(few.status, 3);
  EXPECT_THAT(few.error, HasSubstr("raise `estimate.generated`"));
  EXPECT_EQ(summary("run")["solves_reused"], 20);

  expect_success(run(command("run", {"estimate.tolerance=1e-5"})));
  EXPECT_LE(rms(column("run", "mean_halfwidth")), 1e-5);
  EXPECT_LE(summary("run")["solves"], 96);
  expect_success(run(command("fresh", {"estimate.tolerance=1e-5"})));
  EXPECT_TRUE(text("run/statistics.csv") == text("fresh/statistics.csv"));
}

TEST_F(Estimate, ALargerBudgetOrAnotherStatisticRepeatsNoSolve) {
  expect_success(run(command("run", {"estimate.solves=37"})));
  const Words larger{"estimate.solves=60", "estimate.training=40", "estimate.generated=4000"};
  expect_success(run(command("run", larger)));
  EXPECT_EQ(summary("run")["solves_reused"], 37);
  const Words more{"estimate.quantities.all={kind='integral'}", "estimate.confidence=0.99"};
  for (const char* folder : {"run", "fresh"}) {
    expect_success(run(with(with(command(folder, larger), more), all_statistics())));
  }
  EXPECT_EQ(summary("run")["solves_reused"], 60);
  EXPECT_EQ(summary("run")["trainings_reused"], summary("run")["trainings"]);
  EXPECT_TRUE(text("run/statistics.csv") == text("fresh/statistics.csv"));
}

TEST_F(Estimate, DegenerateProblemsAndTinyBudgetsWork) {
  for (const char* generator : {"auto", "minimal-residual", "gaussian-process", "cvae", "none"}) {
    const Words chosen{formatted("estimate.generator={}", generator), "generator.cvae.epochs=2",
                       "estimate.quantiles=[0.5]", "estimate.generated=100"};
    const Words all_fixed{"problem.mesh.cells=1", "problem.coefficient.blocks=[1,1]"};
    expect_success(run(with(command("fixed", chosen), all_fixed)));
    EXPECT_EQ(column("fixed", "q0.5_low"), (std::vector<double>{1, 0, 1, 0}));
    EXPECT_EQ(rms(column("fixed", "std_halfwidth")), 0);
    expect_success(run(with(command("two", chosen), {"estimate.solves=8", "estimate.training=2"})));
    // Eight plain solves give about 0.08, and the constant 0.5 is 0.29 off.
    const double halfwidth = rms(column("two", "mean_halfwidth"));
    EXPECT_LT(error("two", "mean"), std::min(halfwidth, 0.12)) << generator;
    EXPECT_LT(halfwidth, 0.4) << generator;
  }
}

TEST_F(Estimate, BadSettingsAreRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"estimate.generator=beta-vae", "estimate.generator"},
      {"estimate.quantiles=[0.5,95]", "estimate.quantiles"},
      {"estimate.solves=1", "estimate.solves"},
      {"estimate.tolerance=0", "estimate.tolerance"},
      {"estimate.quantities.a={kind='flux',boundary='top'}", "a.boundary"},
      {"estimate.quantities.a={kind='point',at=[0.5]}", "a.at"},
      {"estimate.quantities.a={kind='integral',region='D5'}", "a.region"},
      {"estimate.quantities.a={kind='integral',max=[0.001,1]}", "quantities.a`: no cell"}};
  for (const auto& [setting, cause] : refusals)
    expect_refusal(run(command("no", {setting})), cause);
  EXPECT_FALSE(std::filesystem::exists(scratch / "no"));

  expect_success(run(command("run", {"estimate.solves=8"})));
  expect_refusal(run({"study", source_file("jobs/quick.toml"), "--out", scratch / "run"}),
                 "results of `ensgen estimate`");
}

TEST_F(Estimate, GeneratedSamplesSolveTheProblemAtTheirParameters) {
  expect_success(run(command("a run", {})));
  const auto generate = [&](const std::string& file, int ranks) {
    return run({"generate", scratch / "a run", "--count", "130", "--out", scratch / file}, ranks);
  };
  expect_success(generate("g.h5", 0));
  expect_success(generate("g.csv", 2));
  const HighFive::File file(scratch / "g.h5");
  const std::vector<double> p = file.getDataSet("parameters").read<Rows>().at(129);
  const std::vector<double> u = file.getDataSet("solutions").read<Rows>().at(129);
  EXPECT_EQ(read_csv(scratch / "g.csv", {"u130"}).column(0), u);

  const std::string table = formatted("D1,D2,D3,D4\n{},{},{},{}\n", p[0], p[1], p[2], p[3]);
  expect_success(run({"solve", source_file("jobs/quick.toml"), "--parameters",
                      scratch.write("p.csv", table), "--out", scratch / "u.csv"}));
  EXPECT_LT(rms_distance(u, read_csv(scratch / "u.csv", {"u1"}).values()), 1e-5);
  expect_refusal(generate("a run/results.h5", 0), "would overwrite");
}

TEST_F(Estimate, AStudyComparesEstimatorsAndEachOfItsModelsGenerates) {
  const Words settings{
      "study={sizes=[16,64],datasets=2,repetitions=1,reference=8192,"
      "generators=['beta-vae','sobol','latin-hypercube','auto','cvae','none']}",
      "generator.beta-vae.epochs=30", "generator.cvae.epochs=100", "estimate.generated=8192"};
  const std::string folder = scratch / "study";
  expect_success(
      run(with({"study", source_file("jobs/quick.toml"), "--out", folder}, settings), 2));
  const nlohmann::json found = summary("study");
  EXPECT_EQ(found["solves"], 4 * 2 * 64 + 8192);
  std::map<std::string, double> errors;
  for (const nlohmann::json& row : found["errors"]) errors[row["generator"]] = row["mean_error"];
  EXPECT_EQ(errors.size(), 7);
  EXPECT_LT(errors["auto"], errors["sobol"] / 5);
  EXPECT_LT(errors["sobol"], errors["monte-carlo"]);

  const auto generate = [&](const Words& options) {
    Words words{"generate", folder, "--count", "500", "--out", scratch / "g.h5"};
    words.insert(words.end(), options.begin(), options.end());
    return run(words);
  };
  for (const char* generator : {"beta-vae", "auto", "cvae"}) {
    expect_success(generate({"--generator", generator, "--dataset", "2", "--set", "seed=4"}));
    statistics::Moments moments(484);
    for (const auto& row : HighFive::File(scratch / "g.h5").getDataSet("solutions").read<Rows>()) {
      moments.add(row);
    }
    EXPECT_NEAR(rms(moments.standard_deviation()), 0.185, 0.04) << generator;
  }
  expect_refusal(generate({}), "choose one with --generator");
  expect_refusal(generate({"--generator", "cvae", "--size", "20"}), "16, 64");
  expect_refusal(generate({"--set", "problem.source=1"}), "cannot change `problem`");
  expect_refusal(run({"generate", scratch / "x", "--count", "1", "--out", scratch / "g.h5"}),
                 "not the folder of a finished");
}

}  // namespace
}  // namespace ensgen::testing
