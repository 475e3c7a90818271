// Problems without an equation: commands, UM-Bridge servers and snapshots.

#include <atomic>
#include <cmath>
#include <fstream>
#include <thread>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "core/seed.hpp"
#include "end_to_end/umbridge_server.hpp"
#include "end_to_end/workspace.hpp"

namespace ensgen::testing {
namespace {

using nlohmann::json;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class External : public Workspace {
 protected:
  /// It gives a, unless `mischief` comes first. That runs where a is above 0.75.
  void write_driver(const std::string& mischief) const {
    write_case("kind = 'command'\ncommand = ['sh', 'driver.sh']\noutputs = 1\nretries = 0");
    scratch.write("driver.sh", formatted(R"(echo "$PWD" >>'{}'
a=$(awk '$2 == "a" {{ print $1 }}' "$1")
if awk "BEGIN {{ exit !($a > 0.75) }}"; then
  echo trouble ahead
  {}
fi
echo "$a" >"$2")",
                                         scratch / "calls", mischief));
  }

  void expect_within_interval(const std::string& output, const char* statistic,
                              double truth) const {
    const json found = summary()["quantities"][output][statistic];
    EXPECT_LE(found["low"], truth) << statistic;
    EXPECT_GE(found["high"], truth) << statistic;
  }

  /// Whether the process whose id is in the file ends soon.
  bool ends(const std::string& file) const {
    const std::string status = formatted("/proc/{}/cmdline", std::stoi(text(file)));
    const auto runs = [&] { return std::ifstream(status).peek() != EOF; };
    for (int i = 0; i < 1000 && runs(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return !runs();
  }

  /// y = a + 2 b², at random points or on a grid, as a spreadsheet saves it.
  void write_snapshots(bool sweep) const {
    std::string table = "Results;;;;\n\nRun;C;b;A;y [m];Remarks\n";
    for (std::size_t i = 0; i < 216; ++i) {
      const auto at = [&](std::size_t stride) {
        return sweep ? static_cast<double>(i / stride % 6) / 5
                     : unit_interval(Seed(i).child(stride).bits());
      };
      table += formatted("{};{:.9f};{:.9f};{:.9f};{:.9f};fine\n", i, at(36), at(6), at(1),
                         at(1) + 2 * at(6) * at(6));
    }
    std::ranges::replace(table, '.', ',');
    scratch.write("runs.csv", table);
    write_case("kind = 'snapshots'\nfile = 'runs.csv'");
  }
};

TEST_F(External, IshigamiHasItsMomentsAndIndices) {
  expect_success(
      run({"estimate", source_file("jobs/ishigami/case.toml"), "--out", scratch / "run"}, 2));
  expect_within_interval("y", "mean", 3.5);
  expect_within_interval("y", "std", std::sqrt(13.8445879));
  const Matrix<double> indices =
      read_csv(scratch / "run/sobol.csv",
               {"first", "first_low", "first_high", "total", "total_low", "total_high"});
  const std::array truth{0.3139052, 0.5575889, 0.4424111, 0.4424111, 0.0, 0.2436837};
  for (std::size_t k = 0; k < truth.size(); ++k) {
    EXPECT_NEAR(indices.values()[3 * k], truth[k], 0.01);
    EXPECT_LE(indices.values()[3 * k + 1], truth[k]);
    EXPECT_GE(indices.values()[3 * k + 2], truth[k]);
  }
  expect_success(run({"generate", scratch / "run", "--count", "2", "--out", scratch / "y.csv"}));
  EXPECT_THAT(text("y.csv"), ::testing::StartsWith("output,u1,u2\ny,"));
  expect_refusal(run({"residual", scratch / "run"}), "needs the equation");
}

TEST_F(External, ADriverSeesDakotasFilesAndItsTemplates) {
  write_case(
      "kind = 'command'\ncommand = ['./driver', '$HOME; x']\noutputs = ['p', 'q']\n"
      "templates = ['driver', 'deck/']\nlinks = 'large'");
  std::filesystem::create_directory(scratch / "deck");
  scratch.write("deck/input", "2.5D+00 q\n");
  scratch.write("large", "-1 p");
  std::filesystem::permissions(scratch.write("driver", formatted(R"(#!/bin/sh
test "$1" = '$HOME; x' && test -L large && cp "$DAKOTA_PARAMETERS_FILE" '{}' && cat deck/input large >"$3"
echo spoilt >deck/input)",
                                                                 scratch / "seen")),
                               std::filesystem::perms::owner_all);
  expect_success(run({"solve", scratch / "case.toml", "--out", scratch / "u.csv", "--parameters",
                      scratch.write("p.csv", "a,b,c\n0,0,0\n0.5,-2,3\n")}));
  EXPECT_EQ(text("u.csv"), "output,u1,u2\np,-1,-1\nq,2.5,2.5\n");
  EXPECT_THAT(text("seen"), HasSubstr(std::string(21, ' ') + "5.0000000000000000e-01 a\n"));
  EXPECT_THAT(text("seen"), HasSubstr(std::string(42, ' ') + "1 ASV_2:q\n"));
  EXPECT_THAT(text("seen"), HasSubstr(" 2 eval_id\n"));
}

TEST_F(External, EachKindOfFailureStopsTheRunAndOnlyThoseAreRedone) {
  for (const auto& [mischief, cause] :
       std::vector<std::pair<std::string, std::string>>{{"kill -s SEGV $$", "signal 11"},
                                                        {"echo 1 >$2; exit 7", "status 7"},
                                                        {"exit", "no results file"},
                                                        {"a=nan", "is nan"},
                                                        {"a=FAIL", "says that it failed"},
                                                        {"a=", "0 values in place of 1"}}) {
    SCOPED_TRACE(mischief);
    std::filesystem::remove_all(scratch / "run");
    scratch.write("calls", "");
    write_driver(mischief);
    const Outcome failed = run(command("estimate", {"estimate.generator=none"}));
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.error, HasSubstr(cause));
    std::size_t failures = 0;
    for (const std::filesystem::path& folder :
         std::filesystem::directory_iterator(scratch / "run/failed")) {
      EXPECT_THAT(store::read_text(folder / "log.txt"), HasSubstr("trouble ahead"));
      EXPECT_THAT(store::read_text(folder / "params.in"), HasSubstr("3 variables"));
      ++failures;
    }

    write_driver(":");
    expect_success(run(command("estimate", {"estimate.generator=none"})));
    EXPECT_EQ(calls(), 16 + failures + 1);  // One is repeated, to check the model.
    EXPECT_EQ(summary()["solves_reused"], 16 - failures);
    EXPECT_FALSE(std::filesystem::exists(scratch / "run/failed"));
  }
  write_driver("a=0");
  expect_refusal(run(command("estimate")), "has changed");
  expect_success(run(command("estimate", {"problem.same_model=true"})));
}

TEST_F(External, ARetryMendsAFailureThatPasses) {
  write_driver(formatted(R"(mkdir "{}$a" && exit 1)", scratch / "tried"));
  expect_success(run(command("estimate", {"problem.retries=1"})));
  EXPECT_GT(calls(), 16);
  EXPECT_EQ(summary()["solves_failed"], 0);
}

TEST_F(External, LeavingFailuresOutGivesTheConditionalLawAndSaysSo) {
  write_driver("exit 1");
  const Outcome outcome =
      run(command("estimate", {"problem.on_failure=leave-out", "estimate.solves=128"}));
  expect_success(outcome);
  expect_within_interval("response_fn_1", "mean", 0.375);
  EXPECT_EQ(summary()["solves_failed"], calls() - 128);
  EXPECT_THAT(outcome.out, HasSubstr("left out"));
  EXPECT_THAT(text("run/statistics.csv"), HasSubstr("solves_left_out"));
  expect_refusal(run(command("estimate")), "problem.on_failure");
}

TEST_F(External, AHangEndsWithItsChildrenAtTheTimeoutOrWhenEnsgenIsKilled) {
  write_driver(
      formatted("sleep 600 & echo $! >'{0}.new'; mv '{0}.new' '{0}'; wait", scratch / "child"));
  const Outcome outcome = run(command("estimate", {"problem.timeout=0.5", "estimate.solves=8"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("timeout of 0.5 s"));
  EXPECT_TRUE(ends("child"));

  std::filesystem::remove(scratch / "child");
  const Process process(command("estimate"), 0);
  while (!std::filesystem::exists(scratch / "child") && !process.has_ended()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  process.kill();
  process.wait();
  EXPECT_TRUE(ends("child"));
}

TEST_F(External, OutputsInAnyUnitsAreEachEstimatedWellInTheirTails) {
  write_case("kind = 'command'\ncommand = ['sh', 'driver.sh']\noutputs = ['small', 'large']");
  scratch.write(
      "driver.sh",
      R"(awk '{ v[$2] = $1 } END { printf "%.17g Large %.17g SMALL", 2e11 * v["a"], 1e-15 * (v["b"] + 1) }' $1 >$2)");
  const Words normal{"estimate.solves=32",
                     "parameter=[{name='a',distribution={kind='uniform',min=0,max=1}},"
                     "{name='b',distribution={kind='normal',mean=0,std=1}}]"};
  expect_success(run(command("estimate", normal)));
  expect_within_interval("small", "mean", 1e-15);
  EXPECT_NEAR(summary()["quantities"]["small"]["std"]["value"].get<double>() / 1e-15, 1, 2e-4);
  EXPECT_THAT(read_csv(scratch / "run/sobol.csv", {"total"}).values(),
              Pointwise(DoubleNear(2e-3), {0, 1, 1, 0}));

  std::filesystem::remove_all(scratch / "run");
  expect_success(
      run(command("study", {"study={sizes=[200],datasets=1,reference=8,generators=['pca']}"})));
  expect_success(run({"generate", scratch / "run", "--count", "1", "--out", scratch / "g.csv"}));
  EXPECT_NEAR(read_csv(scratch / "g.csv", {"u1"})(0, 0), 1.5e-15, 1.5e-15);

  scratch.write("driver.sh", "echo 1 large 2 other >$2");
  EXPECT_THAT(run({"check", scratch / "case.toml", "--try"}).error,
              HasSubstr("`large` as value 1"));
}

TEST_F(External, SolvesThatAllAgreeMeetNoTolerance) {
  write_case("kind = 'command'\ncommand = ['sh', '-c', 'echo 0 >$1']\noutputs = 1");
  const Outcome outcome = run(command("estimate", {"estimate={solves=64,tolerance=0.1}"}));
  EXPECT_EQ(outcome.status, 3) << outcome.error;
  EXPECT_THAT(outcome.out, HasSubstr("All 64 solves gave the same"));
}

TEST_F(External, TheSolverMayBeAnMpiProgram) {
  write_case(
      "kind = 'command'\ncommand = ['sh', 'driver.sh']\noutputs = 1\ntimeout = 120\nretries = 0");
  scratch.write("p.csv", "D1,D2,D3,D4\n1,1,1,1\n");
  scratch.write("driver.sh", formatted("'{}' -n 2 '{}' solve '{}' --parameters '{}' --out u.csv "
                                       "&& sed -n 2p u.csv | cut -d, -f3 >$2",
                                       ENSGEN_MPIEXEC, ENSGEN_PROGRAM,
                                       source_file("jobs/quick.toml"), scratch / "p.csv"));
  for (const int ranks : {0, 2}) {
    expect_success(run({"solve", scratch / "case.toml", "--out", scratch / "u.csv", "--parameters",
                        scratch.write("abc.csv", "a,b,c\n0,0,0\n1,1,1\n")},
                       ranks));
    EXPECT_EQ(text("u.csv"), "output,u1,u2\nresponse_fn_1,1,1\n");
  }
}

TEST_F(External, WhatCannotWorkIsRefusedBeforeAnySolve) {
  write_driver(":");
  expect_refusal(run(command("estimate", {"estimate.generator=minimal-residual"})),
                 "needs the equation");
  expect_refusal(run(command("study", {"study.generators=['conv-vae']"})), "regular grid");
  expect_refusal(run(command("study", {"study.w1=grid"})), "study.w1");
  expect_refusal(run(command("estimate", {"problem.command='sh driver.sh'"})), "without a shell");
  expect_refusal(run(command("estimate", {"problem.command=['no-such-program']"})),
                 "no-such-program");
  EXPECT_FALSE(std::filesystem::exists(scratch / "calls"));
}

TEST_F(External, AServerThatFailsHandsItsSolvesToTheNext) {
  std::atomic<int> spoilt = 0;
  const UmbridgeServer bad(
      [&](const std::string&) { return ++spoilt > 0 ? R"({"output": [[nan], [1]]})" : ""; });
  const UmbridgeServer good([](const std::string& body) {
    const json request = json::parse(body);
    const double sum =
        request["input"][0][1].get<double>() + request["config"]["mesh"]["shift"].get<double>();
    return json{{"output", {{sum}, request["input"][1]}}}.dump();
  });
  write_case(formatted("kind = 'umbridge'\nurl = ['{}', '{}/']\nconfig.mesh.shift = 10", bad.url(),
                       good.url()));
  expect_success(
      run(command("study", {"study={sizes=[8],datasets=1,reference=256,generators=['pca']}"}), 2));
  EXPECT_LE(spoilt, 2);  // One compares the servers.
  std::filesystem::remove_all(scratch / "run");
  expect_success(run(command("estimate", {"estimate.solves=64"})));
  EXPECT_THAT(read_csv(scratch / "run/statistics.csv", {"mean"}).values(),
              Pointwise(DoubleNear(1e-3), {10.5, 0.5}));

  const Outcome failed = run(command(
      "estimate", {"estimate.solves=72", "problem.same_model=true", "problem.url=" + bad.url()}));
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(text("run/failed/estimate-sobol-64/reply.txt"), HasSubstr("nan"));
  expect_refusal(run(command("estimate", {"problem.model=other"})), "problem.model");
  expect_refusal(run(command("estimate", {"problem.url=http://me:secret@" + good.url().substr(7)})),
                 ".netrc");
}

TEST_F(External, SnapshotsGiveIntervalsOnlyIfTheyAreDrawsOfTheInputs) {
  write_snapshots(false);
  expect_success(run(command("estimate", {"estimate={}"})));
  EXPECT_EQ(summary()["solves"], 216);
  expect_within_interval("y [m]", "mean", 7.0 / 6);
  EXPECT_LT(summary()["mean_halfwidth"], 1e-3);
  const double share = (1.0 / 12) / (1.0 / 12 + 16.0 / 45);
  EXPECT_THAT(read_csv(scratch / "run/sobol.csv", {"total"}).values(),
              Pointwise(DoubleNear(2e-3), {share, 1 - share, 0.0}));

  write_snapshots(true);
  expect_refusal(run(command("estimate")), "snapshots");
  std::filesystem::remove_all(scratch / "run");
  const Outcome outcome = run(command("estimate", {"estimate={}"}));
  expect_success(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("not random draws"));
  EXPECT_TRUE(summary()["quantities"]["y [m]"]["mean"]["low"].is_null());
  expect_refusal(run(command("estimate", {"parameter=[{name='a'},{name='b'},{name='c'}]"})),
                 "`distribution`");
}

TEST_F(External, WhatSolveWritesServesAsSnapshots) {
  std::string table = "D1,D2\n";
  for (int i = 1; i <= 24; ++i) table += formatted("{},{}\n", i, 1 + i * i % 7);
  scratch.write("p.csv", table);
  Words errors;
  for (const auto& [file, more] : {std::pair("u.h5", ""), {"u.csv", "parameters_file = 'p.csv'"}}) {
    expect_success(run(with({"solve", source_file("jobs/quick.toml"), "--parameters",
                             scratch / "p.csv", "--out", scratch / file},
                            {"problem.mesh.cells=4", "problem.coefficient.blocks=[2,1]"})));
    scratch.write(
        "case.toml",
        formatted("parameter = [{{name='D1'}}, {{name='D2'}}]\nstudy.generators = ['pca']\n"
                  "[problem]\nkind = 'snapshots'\nfile = '{}'\n{}",
                  file, more));
    std::filesystem::remove_all(scratch / "run");
    expect_success(run(command("study"), 2));
    errors.push_back(text("run/errors.csv"));
    std::filesystem::remove(scratch / file);
    expect_success(run({"generate", scratch / "run", "--count", "1", "--out", scratch / "g.csv"}));
    EXPECT_THAT(read_csv(scratch / "g.csv", {"x", "y", "u1"}).row(0),
                ElementsAre(0, 0, DoubleNear(1, 1e-12)));
  }
  EXPECT_EQ(errors[0], errors[1]);
  EXPECT_LT(summary()["errors"][2]["mean_error"], 1e-14);  // All the rows are the reference.
}

}  // namespace
}  // namespace ensgen::testing
