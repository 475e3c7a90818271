// No command loses a file, or passes off a failed write. And what a command says of its limits.

#include <algorithm>

#include "core/format.hpp"
#include "end_to_end/workspace.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::HasSubstr;

class Files : public Workspace {
 protected:
  Files() {
    scratch.write("k.csv", "default\n1\n2\n3\n");
    scratch.write("case.toml", R"([problem]
mesh.cells = 4
dirichlet = { left = { kind = "uniform", min = 1, max = 2 }, right = 0 }
coefficient.default = { kind = "samples", file = "k.csv" }
[estimate]
solves = 16)");
  }

  Words generate(const std::string& out, const std::string& count = "2") const {
    return {"generate", scratch / "run", "--count", count, "--out", scratch / out};
  }
};

TEST_F(Files, NoOutputReplacesAnInputByAnyPath) {
  expect_success(estimate_afresh());
  fs::create_directory_symlink(".", scratch / "here");
  fs::create_hard_link(scratch / "k.csv", scratch / "hard.csv");
  for (const char* out :
       {"k.csv", "here/k.csv", "run/../k.csv", "hard.csv", "run/statistics.csv"}) {
    expect_refusal(run(generate(out)), "would overwrite");
    Words solve = solve_command("default,u_left\n1,1\n");
    solve[3] = scratch / out;
    expect_refusal(run(solve), "would overwrite");
  }
  fs::create_directory(scratch / "moved");
  fs::rename(scratch / "k.csv", scratch / "moved/k.csv");
  expect_refusal(run(generate("moved/k.csv")), "would overwrite");
  EXPECT_EQ(text("moved/k.csv"), "default\n1\n2\n3\n");
}

TEST_F(Files, NorSnapshotsOrASolversFiles) {
  std::string table = "a,b,c,y\n";
  for (int i = 0; i < 16; ++i) table += formatted("0.{0}1,0.{0}2,0.{0}3,{0}\n", i);
  scratch.write("runs.csv", table);
  write_case("kind = 'snapshots'\nfile = 'runs.csv'");
  expect_success(estimate_afresh());
  expect_refusal(run(generate("runs.csv")), "would overwrite");
  EXPECT_EQ(text("runs.csv"), table);

  fs::create_directory(scratch / "deck");
  write_case("kind = 'command'\ncommand = 'true'\noutputs = 1\ntemplates = 'deck'");
  Words solve = solve_command(table);
  solve[3] = scratch.write("deck/loads.csv", "mine");
  expect_refusal(run(solve), "would overwrite");
}

TEST_F(Files, AFigureOfTheUsersStays) {
  fs::create_directories(scratch / "run/figures");
  scratch.write("run/figures/moments.svg", "mine");
  expect_success(run(command("estimate")));
  EXPECT_EQ(text("run/figures/moments.svg"), "mine");
}

TEST_F(Files, TwoRunsIntoOneFileLeaveOneOfTheirsWhole) {
  expect_success(estimate_afresh({"problem.mesh.cells=30"}));
  Words alone;
  std::vector<Words> both;
  for (const char* seed : {"seed=1", "seed=2"}) {
    both.push_back(with(generate("g.csv", "4000"), {seed}));
    expect_success(run(both.back()));
    alone.push_back(text("g.csv"));
  }
  const Process first(both[0], 0);
  expect_success(run(both[1]));
  expect_success(first.wait());
  EXPECT_EQ(std::ranges::count(alone, text("g.csv")), 1);
}

TEST_F(Files, TheScriptsKeepAFolderForEachEnvironmentAndTouchNoOther) {
  const auto script = [&](const std::string& cuda, const std::string& line) {
    return run({}, 0,
               {"env", "ENSGEN_HOME=" + scratch / ".", "ENSGEN_CUDA=" + cuda, "bash", "-c",
                "source \"$0\"; " + line, source_file("tools/lib/common.sh")});
  };
  EXPECT_NE(script("0", "echo $home").out, script("1", "echo $home").out);
  fs::create_directory(scratch / "env");
  scratch.write("env/mine", "");
  EXPECT_THAT(
      script("0", "conda_client() { echo false; }; install_environment env $environment").out,
      HasSubstr("not made by these scripts"));
  EXPECT_TRUE(fs::exists(scratch / "env/mine"));
}

TEST_F(Files, AFileSystemWithoutLocksServes) {
  for (const char* error : {"FLOCK_ERRNO=37", "FLOCK_ERRNO=524"}) {
    const Words preloaded{"env", error, "LD_PRELOAD=" ENSGEN_NO_FLOCK,
                          "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"};
    expect_success(run(command("estimate"), 0, preloaded));
    expect_success(run(generate("g.h5"), 0, preloaded));
    EXPECT_TRUE(fs::remove(scratch / "run/report.html"));
  }
}

TEST_F(Files, AResultThatCannotBePrintedIsAnError) {
  const std::string grid = scratch.write("grid.csv", "0.5,0.5\n");
  EXPECT_EQ(
      run({"w1", grid, grid, "--json"}, 0, {"sh", "-c", "exec \"$@\" >/dev/full", "-"}).status, 1);
}

TEST_F(Files, EachSobolFieldIsADatasetOfItsOwn) {
  expect_success(estimate_afresh({"estimate.sensitivity=true"}));
  EXPECT_THAT(text("run/fields.xdmf"), HasSubstr("fields.xdmf.h5:/sobol/fields/total/1<"));
  const store::Hdf5Reader results(scratch / "run/results.h5");
  const Matrix<double> row =
      store::Hdf5Reader(scratch / "run/fields.xdmf.h5").grid("sobol/fields/total/1");
  EXPECT_NEAR(row(0, 1), 1, 1e-3);
  EXPECT_EQ(row(0, 1), results.grid("sobol/fields/total")(1, 1));
}

TEST_F(Files, CheckForeseesThatASigmoidCannotReachTheSolutions) {
  EXPECT_THAT(
      run(with({"check", scratch / "case.toml"}, {"generator.beta-vae.output=sigmoid"})).out,
      HasSubstr("study     would be refused: `output = \"sigmoid\"`"));
}

TEST_F(Files, TenMillionOutputsAreRefusedWithoutMemoryForTheirNames) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer cannot start under ulimit -v";
#endif
  write_case("kind = 'command'\ncommand = 'true'\noutputs = 10000000");
  const Words settings{"estimate.solves=100000"};
  expect_refusal(
      run(command("estimate", settings), 0, {"sh", "-c", "ulimit -v 1500000; exec \"$@\"", "-"}),
      "of memory, but there is only");
}

TEST_F(Files, TooManyThreadsAreRemarkedOn) {
  Words words = command("estimate");
  words.insert(words.end(), {"--threads", "1024", "--set", "estimate.solves=0"});
  EXPECT_THAT(run(words, 2).error, HasSubstr("2048 threads"));
}

TEST_F(Files, RunningOutOfMemoryIsSaidInWords) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer cannot start under ulimit -v";
#endif
  write_case(R"(kind = 'command'
command = ['sh', '-c', 'truncate -s 3G $1']
outputs = 1)");
  const Outcome outcome =
      run(command("estimate"), 0, {"sh", "-c", "ulimit -v 2500000; exec \"$@\"", "-"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("out of memory"));
}

}  // namespace
}  // namespace ensgen::testing
