// A folder never mixes the solves of two models, or shows the results of an earlier one.

#include <atomic>

#include "core/format.hpp"
#include "end_to_end/umbridge_server.hpp"
#include "end_to_end/workspace.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::testing {
namespace {

using ::testing::HasSubstr;

class SameModel : public Workspace {
 protected:
  /// y = SCALE × a + NOISE × a random number, with settings from a file that nothing watches.
  SameModel() {
    write_case("kind = 'command'\ncommand = ['sh', 'driver.sh']\noutputs = ['y']\nretries = 0");
    write_driver("");
    scratch.write("settings", "SCALE=1");
  }

  void write_driver(const std::string& more) const {
    scratch.write("driver.sh", R"(home=$(dirname "$0"); . "$home/settings"; echo >>"$home/calls"
a=$(awk 'NR == 2 { print $1 }' "$1")
)" + more + R"sh(
awk "BEGIN { srand($$); printf \"%.17g\", $SCALE * $a + ${NOISE:-0} * (rand() - 0.5) }" >"$2")sh");
  }

  Outcome estimate(const Words& settings = {}, int ranks = 0) const {
    return run(command("estimate", settings), ranks);
  }

  void write_equation() const {
    scratch.write("case.toml", R"([problem]
mesh.cells = 8
dirichlet = { left = 1, right = 0 }
coefficient.blocks = [2, 2]
[estimate]
solves = 16
quantities.q = { kind = "flux", boundary = "right" })");
  }
};

TEST_F(SameModel, ContinuingCostsOneSolveAndAChangeThatNoFileShowsIsRefused) {
  expect_success(estimate());
  EXPECT_EQ(calls(), 16);
  expect_success(estimate({"estimate.solves=24"}, 2));
  EXPECT_EQ(calls(), 25);

  scratch.write("settings", "SCALE=100");
  expect_refusal(estimate({"estimate.solves=24"}), "the model has changed");
  expect_refusal(estimate({"estimate.solves=64"}, 3), "the model has changed");
  // No solve of the refused runs was kept.
  scratch.write("settings", "SCALE=1");
  expect_success(estimate({"estimate.solves=64"}));
  EXPECT_EQ(summary()["solves_reused"], 24);
  EXPECT_NEAR(mean_of("y"), 0.5, 1e-4);
  EXPECT_FALSE(summary().contains("notes"));
}

TEST_F(SameModel, AChangeThatTheUserAcceptsCostsNoSolveAndStaysOnRecord) {
  expect_success(estimate());
  scratch.write("settings", "SCALE=1.001");
  expect_success(estimate({"estimate.solves=24", "problem.same_model=true"}));
  EXPECT_EQ(calls(), 24);
  const Outcome later = estimate({"estimate.solves=32"});
  expect_success(later);
  for (const std::string& output :
       {later.out, text("run/summary.json"), text("run/report.html"),
        store::Hdf5Reader(scratch / "run/results.h5").texts("notes").at(0)}) {
    EXPECT_THAT(output, HasSubstr("The first 16 solves were kept unchecked"));
  }
}

TEST_F(SameModel, ANoisySolverContinuesButNotWithAnotherScale) {
  scratch.write("settings", "SCALE=1 NOISE=1e-3");
  expect_success(estimate());
  expect_success(estimate({"problem.noise=0.01"}));
  EXPECT_EQ(calls(), 17);
  expect_success(estimate());
  scratch.write("settings", "SCALE=3 NOISE=1e-3");
  expect_refusal(estimate(), "the model has changed");
}

TEST_F(SameModel, ADriverThatIsRewrittenAfterAFailureMustGiveWhatItGave) {
  for (const Words& words : {command("estimate"), solve_command("a,b,c\n0.5,0,0\n0.9,0,0\n")}) {
    write_driver("awk \"BEGIN { exit $a > 0.75 }\" || exit 1");
    EXPECT_EQ(run(words).status, 1);
    write_driver("SCALE=100");
    expect_refusal(run(words), "the model has changed");
    write_driver("");
    EXPECT_THAT(run(words).out, HasSubstr("changed after a failure"));
  }
}

TEST_F(SameModel, ADriverThatIsEditedDuringARunIsFoundOut) {
  const std::string edit = R"(if [ $(wc -l <"$home/calls") = 12 ]; then
  { echo 'echo 7 >"$2"'; } >"$0.new"; mv "$0.new" "$0"
fi)";
  write_driver(edit);
  expect_refusal(estimate(), "the model has changed");
  EXPECT_FALSE(std::filesystem::exists(scratch / "run/statistics.csv"));
  write_driver(edit);
  expect_refusal(estimate(), "solves of two");
}

TEST_F(SameModel, AnEditForOnlySomeInputsIsSeenInTheSourcesThatAScriptNames) {
  write_driver(R"(. "$home/lib/limits.sh")");
  std::filesystem::create_directory(scratch / "lib");
  scratch.write("lib/limits.sh", "");
  scratch.write("plot.sh", "");
  expect_success(estimate());
  scratch.write("plot.sh", "# not part of the model");
  expect_success(estimate());
  scratch.write("lib/limits.sh", R"(awk "BEGIN { exit $a > 0.99 }" || a=7)");
  expect_refusal(estimate(), "has changed");
}

TEST_F(SameModel, AfterAFailureTheSolveNearestToItIsRepeated) {
  const Words words = solve_command("a,b,c\n0.1,0,0\n0.8,0,0\n0.2,0,0\n0.9,0,0\n");
  write_driver("awk \"BEGIN { exit $a > 0.85 }\" || exit 1");
  EXPECT_EQ(run(words).status, 1);
  write_driver("awk \"BEGIN { exit $a > 0.7 }\" || a=0.7");
  expect_refusal(run(words), "the model has changed");
}

TEST_F(SameModel, ServersWithDifferentModelsAreRefused) {
  const UmbridgeServer one([](const std::string&) { return R"({"output": [[1], [2]]})"; });
  const UmbridgeServer other([](const std::string&) { return R"({"output": [[1], [2.1]]})"; });
  write_case(formatted("kind = 'umbridge'\nurl = ['{}', '{}']", one.url(), other.url()));
  expect_refusal(estimate(), "serve different models");
}

TEST_F(SameModel, SwappedTemplatesAndAnEditedLargeLinkAreRefused) {
  std::filesystem::create_directory(scratch / "deck");
  scratch.write("deck/one", "1");
  scratch.write("deck/two", "2");
  std::string large(std::size_t{65} << 20U, '0');
  scratch.write("large", large);
  const Words files{"problem.templates=['deck']", "problem.links=['large']"};
  expect_success(estimate(files));
  large[large.size() / 2] = '1';
  scratch.write("large", large);
  expect_refusal(estimate(files), "has changed");

  expect_success(estimate_afresh(files));
  scratch.write("deck/one", "2");
  scratch.write("deck/two", "1");
  expect_refusal(estimate(files), "has changed");
}

TEST_F(SameModel, AServerThatNowHasAnotherModelIsRefused) {
  std::atomic<double> scale = 1;
  const UmbridgeServer server([&](const std::string& body) {
    const double a = nlohmann::json::parse(body)["input"][0][0];
    return nlohmann::json{{"output", {{scale * a}, {1}}}}.dump();
  });
  write_case(formatted("kind = 'umbridge'\nurl = '{}'", server.url()));
  expect_success(estimate());
  scale = 1.01;
  expect_refusal(estimate({"estimate.solves=32"}), "for `output_1`");
}

TEST_F(SameModel, AChangedClassIsRefused) {
  write_case("kind = 'linked'");
  const auto with_scale = [&](const char* scale) {
    return run(command("estimate"), 0,
               {"env", scale, "sh", "-c", R"(shift; exec "$0" "$@")", ENSGEN_SCALED});
  };
  expect_success(with_scale("SCALE=1"));
  expect_success(with_scale("SCALE=1"));
  expect_refusal(with_scale("SCALE=2"), "the model has changed");
}

TEST_F(SameModel, PetscsRcFilesAreNotRead) {
  write_equation();
  expect_success(estimate());
  const std::string exact = text("run/quantities.csv");
  std::filesystem::remove_all(scratch / "run");
  for (const char* name : {".petscrc", "petscrc"})
    scratch.write(name, "-pc_type jacobi\n-ksp_rtol 0.1\n");
  expect_success(
      run(command("estimate"), 0, {"env", "-C", scratch / ".", "HOME=" + scratch / "."}));
  EXPECT_EQ(text("run/quantities.csv"), exact);
}

TEST_F(SameModel, AnOptionsFileCountsByWhatItHolds) {
  write_equation();
  Words words = command("estimate");
  words.insert(words.end(),
               {"-options_file", scratch.write("options", "-ksp_rtol 1e-12\n-pc_type jacobi\n")});
  expect_success(run(words, 2));
  EXPECT_THAT(text("run/report.html"), HasSubstr("-ksp_rtol 1e-12"));
  expect_success(
      run(command("estimate"), 0, {"env", "PETSC_OPTIONS=-pc_type jacobi -ksp_rtol 1e-12"}));
  scratch.write("options", "-ksp_rtol 0.1\n-pc_type jacobi\n");
  expect_refusal(run(words), "-ksp_rtol 0.1");
}

TEST_F(SameModel, ResidualsOfAnEarlierGeneratorAreDropped) {
  write_equation();
  expect_success(estimate());
  expect_success(run({"residual", scratch / "run"}));
  EXPECT_THAT(text("run/report.html"), HasSubstr("residuals.svg"));
  expect_success(estimate({"estimate.generator=polynomial-chaos"}));
  EXPECT_THAT(text("run/report.html"), ::testing::Not(HasSubstr("residuals.svg")));
  EXPECT_FALSE(std::filesystem::exists(scratch / "run/residuals.csv"));
}

}  // namespace
}  // namespace ensgen::testing
