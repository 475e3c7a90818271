// Every generator in a study, their residuals, and tuning.

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "end_to_end/program.hpp"
#include "statistics/moments.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

class Models : public ::testing::Test {
 protected:
  Words command(const std::string& name, const std::string& folder, const Words& settings) const {
    const Words small{"problem.mesh.cells=8",
                      "study={sizes=[150],datasets=1,repetitions=1,generated=4000,reference=2048}"};
    return with(with({name, source_file("jobs/quick.toml"), "--out", scratch / folder}, small),
                settings);
  }

  std::string text(const std::string& file) const { return store::read_text(scratch / file); }

  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(text(folder + "/summary.json"));
  }

  Scratch scratch;
};

TEST_F(Models, EachKeepsTheSpreadAndRepeatsOnAnyRankCount) {
  const Words all{"study.generators=['beta-vae','conv-vae','wae-gan','wae-mmd','gan','wgan','pca']",
                  "generator.beta-vae.rank=20"};
  for (const int ranks : {1, 3})
    expect_success(run(command("study", std::to_string(ranks), all), ranks));
  EXPECT_EQ(text("1/errors.csv"), text("3/errors.csv"));
  const nlohmann::json rows = summary("1")["errors"];
  ASSERT_EQ(rows.size(), 8);
  for (const nlohmann::json& row : rows) {
    EXPECT_NEAR(row["spread_ratio"], 1, 0.15) << row;
    EXPECT_EQ(row["residual"] > 0, row["generator"] != "monte-carlo") << row;
  }
  EXPECT_NEAR(rows[7]["spread_ratio"], rows[0]["spread_ratio"],
              0.03);  // PCA has the set's covariance.
  expect_success(run({"residual", scratch / "1"}));
}

TEST_F(Models, ACubeTakesConvolutions) {
  expect_success(
      run(command("study", "run",
                  {"problem.mesh={cells=5,dimension=3}", "problem.coefficient.blocks=[2,1,2]",
                   "study.generators=['conv-vae']"})));
  EXPECT_NEAR(summary("run")["errors"][1]["spread_ratio"], 1, 0.15);
}

TEST_F(Models, DivergenceAndCollapseAreReportedAndEndNothing) {
  const Outcome outcome =
      run(command("study", "run",
                  {"study.generators=['wae-mmd','beta-vae','pca']",
                   "generator.wae-mmd.learning_rate=1e9", "generator.beta-vae.beta=100"}));
  expect_success(outcome);
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("wae-mmd[^\n]*1 of 1 models diverged"));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("beta-vae[^\n]*collapsed"));
  expect_success(run({"residual", scratch / "run"}));
}

TEST_F(Models, ResidualsFollowTheSecondVariation) {
  expect_success(run(command("study", "run", {})));
  expect_success(run({"residual", scratch / "run"}, 2));
  const Matrix<double> samples =
      read_csv(scratch / "run/residuals.csv", {"residual", "predicted", "sensitivity"});
  ASSERT_EQ(samples.rows(), 150);
  EXPECT_THAT(samples.column(0),
              ::testing::Pointwise(::testing::DoubleNear(1e-12), samples.column(1)));
  EXPECT_GT(std::ranges::min(samples.column(2)), 0);

  const std::string table = text("run/latent_residuals.csv");
  const Matrix<double> near =
      read_csv(scratch.write("near.csv", table.substr(0, table.find("beta-vae,prior"))),
               {"step", "residual", "predicted", "least"});
  for (std::size_t i = 0; i < near.rows(); ++i) {
    EXPECT_LE(near(i, 3), near(i, 1));
    EXPECT_NEAR(near(i, 1) / near(i, 2), 1, 0.02 + near(i, 0) / 2);
  }
  EXPECT_GT(near(near.rows() - 1, 1), 2 * near(0, 1));
}

TEST_F(Models, SamplesThatAreSolutionsHaveASmallLeastResidual) {
  // Between two layers, every mixture of solutions is one too.
  const Words layers{"problem.coefficient={blocks=[2,1],distribution={min=1e-3,max=1}}",
                     "study.generators=['beta-vae']", "generator.beta-vae.rank=1",
                     "generator.beta-vae.epochs=50"};
  expect_success(run(command("study", "run", layers)));
  expect_success(run(command("study", "other", {"generator.beta-vae.epochs=50"})));
  EXPECT_LT(summary("run")["errors"][1]["residual"],
            summary("other")["errors"][1]["residual"].get<double>() / 5);
}

TEST_F(Models, APenaltyLowersTheResidualAndAChoiceOfSolvesKeepsTheEstimateRight) {
  const auto residual_with = [&](const std::string& setting) {
    expect_success(run(command("study", "run",
                               {"study.generators=['cvae']", "study.sizes=[32]",
                                "estimate.generated=2048", "generator.cvae.epochs=300", setting}),
                       2));
    return summary("run")["errors"][1]["residual"].get<double>();
  };
  EXPECT_LT(residual_with("generator.cvae.residual_weight=0.1"),
            0.8 * residual_with("generator.cvae.residual_weight=0"));

  const auto mean_with = [&](const std::string& keep) {
    expect_success(run(command(
        "estimate", "kept",
        {"estimate.generator=gaussian-process", "estimate.solves=64", "estimate.keep=" + keep})));
    return read_csv(scratch / "kept/statistics.csv", {"mean"}).column(0);
  };
  const std::vector<double> all = mean_with("1");
  const double gap = statistics::rms_distance(all, mean_with("0.5"));
  EXPECT_TRUE(gap > 0 && gap < summary("kept")["mean_halfwidth"]) << gap;
}

TEST_F(Models, TuningRepeatsResumesAndWritesACaseThatIsBetter) {
  const Words settings{
      "tune={trials=12,size=100,folds=2}", "tune.space.learning_rate={min=1e-5,max=1e-2}",
      "tune.space.hidden={min=8,max=32}", "generator.beta-vae={epochs=30,learning_rate=1e-5}"};
  expect_success(run(command("tune", "1", settings)));
  expect_success(run(with(command("tune", "3", settings), {"tune.trials=8"}), 2));
  expect_success(run(command("tune", "3", settings), 3));
  EXPECT_EQ(summary("3")["trainings_reused"], 18);
  EXPECT_EQ(text("1/trials.csv"), text("3/trials.csv"));
  EXPECT_TRUE(text("1/trials.csv").starts_with("trial,loss,hidden1,hidden2,learning_rate\n0,"));

  expect_success(run({"study", scratch / "1/tuned.toml", "--out", scratch / "tuned"}));
  expect_success(run(command("study", "untuned", settings)));
  EXPECT_LT(summary("tuned")["errors"][1]["std_error"],
            summary("untuned")["errors"][1]["std_error"].get<double>() / 3);
}

TEST_F(Models, OtherSearchesObjectivesAndGeneratorsRun) {
  for (const char* table : {"generator='gan',search='grid'", "generator='cvae',search='random'",
                            "objective='validation-loss'"}) {
    expect_success(
        run(command("tune", "run",
                    {formatted("tune={{trials=2,size=40,{}}}", table), "generator.gan.epochs=5",
                     "generator.cvae.epochs=5", "generator.beta-vae.epochs=5"})));
    EXPECT_EQ(summary("run")["trials"], 2);
    EXPECT_LE(summary("run")["best_loss"], summary("run")["untuned_loss"]);
  }
}

TEST_F(Models, BadSettingsAreRefused) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  expect_refusal(run(command("study", "no", {"device=cuda"}), 2), "`device` is \"cuda\", but");
  unsetenv("CUDA_VISIBLE_DEVICES");
  expect_refusal(run(command("tune", "no", {"tune.generator=pca"})), "tune.generator");
  expect_refusal(run(command("tune", "no", {"tune.space.beta={min=0}"})), "on a log scale");
  expect_refusal(run(command("tune", "no", {"tune.space.epochs={min=1}"})), "tune.space.epochs");
  expect_refusal(run(command("study", "no", {"generator.gan.beta=1"})), "generator.gan.beta");
}

}  // namespace
}  // namespace ensgen::testing
