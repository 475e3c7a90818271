#include <highfive/H5File.hpp>

#include "end_to_end/program.hpp"
#include "store/files.hpp"

namespace ensgen::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class Solve : public ::testing::Test {
 protected:
  Words command(const std::string& parameters, const std::string& out) const {
    return {"solve",      source_file("jobs/quick.toml"), "--parameters", parameters, "--out",
            scratch / out};
  }

  Scratch scratch;
  std::string example = source_file("jobs/parameters.csv");
};

TEST_F(Solve, CsvMatchesDolfinx) {
  const std::string stem = source_file("tests/data/blocks4x4-cells40");
  expect_success(run(with(command(stem + ".parameters.csv", "new/u.csv"),
                          {"problem.mesh.cells=40", "problem.coefficient.blocks=[4,4]"}),
                     3));
  const Words columns{"x", "y", "u1", "u2", "u3", "u4"};
  EXPECT_TRUE(store::read_text(scratch / "new/u.csv").starts_with("x,y,u1,u2,u3,u4\n"));
  EXPECT_THAT(read_csv(scratch / "new/u.csv", columns).values(),
              Pointwise(DoubleNear(1e-10), read_csv(stem + ".solutions.csv", columns).values()));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "new"), {}), 1);
}

TEST_F(Solve, Hdf5MatchesDolfinx) {
  const std::string stem = source_file("tests/data/blocks2x2-cells21");
  expect_success(run(command(stem + ".parameters.csv", "u.h5")));
  const HighFive::File file(scratch / "u.h5");
  const auto solutions = file.getDataSet("solutions").read<std::vector<std::vector<double>>>();
  ASSERT_EQ(solutions.size(), 12U);
  for (std::size_t k = 0; k < 12; ++k) {
    const auto expected = read_csv(stem + ".solutions.csv", {numbered("u", 12)[k]});
    EXPECT_THAT(solutions[k], Pointwise(DoubleNear(1e-10), expected.values()));
  }
  EXPECT_EQ(file.getDataSet("parameters").getDimensions(), (std::vector<std::size_t>{12, 4}));
  EXPECT_EQ(file.getDataSet("coordinates").getDimensions(), (std::vector<std::size_t>{484, 2}));
}

TEST_F(Solve, ASourceInACubeGivesTheParabola) {
  const std::string parameters = scratch.write("p.csv", "D1\n2\n");
  expect_success(
      run(with(command(parameters, "u.csv"),
               {"problem.mesh={cells=12,dimension=3}", "problem.coefficient.blocks=[1,1,1]",
                "problem.dirichlet={back=0,front=0}", "problem.source=16"})));
  const Matrix<double> table = read_csv(scratch / "u.csv", {"z", "u1"});
  for (std::size_t i = 0; i < table.rows(); ++i) {
    EXPECT_NEAR(table(i, 1), 4 * table(i, 0) * (1 - table(i, 0)), 0.02);
  }
}

TEST_F(Solve, AFailedSolveIsOneMessageAndNoOutput) {
  Words words = command(example, "u.csv");
  words.insert(words.end(), {"-pc_type", "none", "-ksp_max_it", "2"});
  const Outcome outcome = run(words, 3);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.error, "did not converge"), 1U) << outcome.error;
  EXPECT_THAT(outcome.error, HasSubstr("D1 = "));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
}

TEST_F(Solve, BadInputIsRefused) {
  const std::string negative = scratch.write("negative.csv", "D1,D2,D3,D4\n1,1,1,1\n1,-1,1,1\n");
  const std::string surplus = scratch.write("surplus.csv", "D1,D2,D3,D4,D5\n1,1,1,1,1\n");
  expect_refusal(run(command(negative, "u.csv"), 2), "negative.csv:3: D2 must be positive");
  expect_refusal(run(command(surplus, "u.csv")), "last parameter is D4");
  for (const std::string header : {"# D1,D2,D3,D4,D5", "D1,D2,D3,D4,D5 (m/s)"}) {
    const std::string path = scratch.write("dressed.csv", header + "\n1,1,1,1,1\n");
    expect_refusal(run(command(path, "u.csv")), "last parameter is D4");
  }
  expect_refusal(run(command(scratch / "absent.csv", "u.csv")), "absent.csv");
  expect_refusal(run(command(example, "u.txt")), "u.txt");
  expect_refusal(run(command(surplus, "surplus.csv")), "overwrite the input");
  expect_refusal(run(command(example, "surplus.csv/u.csv")), "cannot write in");
  expect_refusal(run(with(command(example, "u.csv"), {"generator.beta-vae.epoch=1"})), "`epochs`");
}

TEST(CommandLine, HelpAndMistakesAreSaidOnceOnAnyRankCount) {
  const Outcome help = run({"study", "--help"}, 3);
  expect_success(help);
  EXPECT_EQ(occurrences(help.out, "Usage:"), 1U);
  expect_refusal(run({"studdy"}, 3), "`studdy` is not a command");
  expect_refusal(run({"study", "case.toml"}), "--out");
  expect_refusal(run({"study", "case.toml", "--out", "x", "-seed", "3"}), "-seed");
  expect_refusal(run({}), "Commands:");
}

TEST(CommandLine, OnlyTheNeuralModuleLoadsLibTorch) {
  const auto names_torch = [](const char* file) {
    const auto path = std::filesystem::path(ENSGEN_PROGRAM).replace_filename(file);
    return occurrences(store::read_text(path), "libtorch_cpu.so") > 0;
  };
  for (const char* file : {"ensgen", "ensgen-farm", "libensgen.so"})
    EXPECT_FALSE(names_torch(file));
  EXPECT_TRUE(names_torch("ensgen-neural.so"));
}

TEST(FirstContact, EachCaseFromInitChecksOrNamesWhatItLacks) {
  const Scratch scratch;
  expect_success(run({"init", scratch / "a.toml"}));
  const Outcome checked = run({"check", scratch / "a.toml", "--set", "study.reference=500"});
  expect_success(checked);
  EXPECT_THAT(checked.out, ::testing::ContainsRegex("estimate +128 .*study +1700 "));
  expect_refusal(run({"init", scratch / "a.toml"}), "there already");

  for (const auto& [kind, lacking] : {std::pair("mesh", "part.msh"), {"snapshots", "runs.csv"}}) {
    expect_success(run({"init", scratch / kind, "--kind", kind}));
    expect_refusal(run({"check", scratch / kind}), lacking);
  }
  expect_success(run({"init", scratch / "umbridge", "--kind", "umbridge"}));
  expect_refusal(run({"check", scratch / "umbridge", "--set", "problem.url=[]"}),
                 "at least one address");
  expect_success(run({"init", scratch / "b.toml", "--kind", "command"}));
  const Words failing{"problem.command=['sh', '-c', 'echo no licence; exit 3']"};
  expect_success(run(with({"check", scratch / "b.toml"}, failing)));
  const Outcome tried = run(with({"check", scratch / "b.toml", "--try"}, failing));
  EXPECT_EQ(tried.status, 1);
  EXPECT_THAT(tried.error, ::testing::HasSubstr("no licence"));
}

TEST(FirstContact, SlipsGetSuggestionsAndLimitsTheirFigures) {
  const Scratch scratch;
  const std::string quick = source_file("jobs/quick.toml");
  expect_refusal(run({"estimat", quick}), "did you mean `estimate`");
  expect_refusal(run({"study", quick, "--otu", scratch / "run"}), "did you mean --out");
  expect_refusal(run(with({"estimate", quick, "--out", scratch / "run"},
                          {"problem.mesh.cells=4000", "estimate.solves=1e6"})),
                 "GB of memory");
  EXPECT_FALSE(std::filesystem::exists(scratch / "run"));
  std::string deep;
  while (deep.size() < 400'000) deep += "a.";
  expect_refusal(run({"check", scratch.write("deep.toml", deep + "a = 1")}), "limit of 1000");
}

}  // namespace
}  // namespace ensgen::testing
