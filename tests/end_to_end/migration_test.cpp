// Folders that were stored in format 1. tests/data/README.md says how they were made.

#include "end_to_end/workspace.hpp"

namespace ensgen::testing {
namespace {

namespace fs = std::filesystem;

class Migration : public Workspace {
 protected:
  void restore(const std::string& name) const {
    fs::copy(source_file("tests/data/stored-1/" + name), scratch / ".",
             fs::copy_options::recursive);
  }

  void expect_all_reused() const {
    EXPECT_EQ(summary()["solves_reused"], summary()["solves"]);
    EXPECT_EQ(summary()["trainings_reused"], summary()["trainings"]);
    EXPECT_TRUE(text("run/journal.ensgen").starts_with("ensgen journal 2\n"));
  }

  void expect_table(const std::string& name, const Words& columns, double tolerance) const {
    const Matrix<double> stored = read_csv(scratch / "expected.csv", columns);
    EXPECT_THAT(read_csv(scratch / name, columns).values(),
                ::testing::Pointwise(::testing::DoubleNear(tolerance), stored.values()));
  }
};

TEST_F(Migration, ATuningKeepsItsTrials) {
  restore("tuning");
  for (int run_number = 0; run_number < 2; ++run_number) {
    expect_success(run(command("tune")));
    expect_all_reused();
    expect_table("run/trials.csv", {"loss", "latent"}, 0);
  }
}

TEST_F(Migration, ACommandsRunKeepsItsSolvesAndFailures) {
  restore("failures");
  expect_success(run(command("estimate")));
  expect_all_reused();
  EXPECT_EQ(calls(), 1);
  expect_table("run/quantities.csv", {"value", "low", "solves_left_out"}, 1e-13);
  expect_success(run(command("estimate", {"estimate.solves=20"})));
  EXPECT_EQ(summary()["solves_reused"], 16);
}

TEST_F(Migration, AChangedCommandIsRefusedUntilItIsChangedBack) {
  restore("failures");
  const std::string script = text("driver.sh");
  scratch.write("driver.sh", script + "# changed\n");
  expect_refusal(run(command("estimate")), "has changed");
  scratch.write("driver.sh", script);
  expect_success(run(command("estimate")));
}

TEST_F(Migration, AnotherCaseLeavesTheOldJournalAsItIs) {
  restore("tuning");
  const std::string before = text("run/journal.ensgen");
  expect_refusal(run(command("tune", {"seed=99"})), "seed = 99");
  expect_refusal(run(command("study")), "ensgen tune");
  EXPECT_TRUE(text("run/journal.ensgen") == before);
}

TEST_F(Migration, AKilledStudyGoesOnFromEveryKindOfSolve) {
  restore("killed");
  expect_success(run(command("study"), 2));
  EXPECT_EQ(summary()["solves"], 88);
  EXPECT_EQ(summary()["solves_reused"], 83);
  EXPECT_EQ(summary()["trainings_reused"], 2);
  expect_table("run/errors.csv", {"mean_error", "std_error"}, 1e-9);
}

TEST_F(Migration, AReferenceOnAGmshMeshIsKeptForThatMeshOnly) {
  restore("reference");
  const std::string mesh = text("square.msh");
  scratch.write("square.msh", text("larger.msh"));
  expect_refusal(run(command("study")), "another mesh");
  scratch.write("square.msh", mesh);
  expect_success(run(command("study")));
  EXPECT_EQ(summary()["solves_reused"], 1024);
  expect_table("run/errors.csv", {"mean_error", "w1_scalar"}, 1e-9);
}

TEST_F(Migration, SolveKeepsItsFinishedRows) {
  restore("rows");
  expect_refusal(run(with({"solve", scratch / "case.toml", "--parameters", scratch / "p.csv",
                           "--out", scratch / "u.csv"},
                          {"problem.outputs=['g']"})),
                 "another problem");
  scratch.write("mended", "");
  expect_success(run({"solve", scratch / "case.toml", "--parameters", scratch / "p.csv", "--out",
                      scratch / "u.csv"}));
  EXPECT_EQ(calls(), 2);  // the row that failed, and the check of the model
  EXPECT_EQ(text("u.csv"), "output,u1,u2,u3,u4\nf,0.25,0.5,0.25,0.875\n");
}

}  // namespace
}  // namespace ensgen::testing
