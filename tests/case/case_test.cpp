#include "case/case.hpp"

#include <gmock/gmock.h>

#include "core/format.hpp"
#include "store/files.hpp"
#include "support/files.hpp"

namespace ensgen::cases {
namespace {

using ::testing::HasSubstr;

/// Four lines.
std::string minimal() {
  return "[problem]\nmesh = { cells = 4 }\ndirichlet = { left = 1 }\ncoefficient = { blocks = [2, "
         "1] }\n";
}

std::string refusal(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return testing::refusal_of([&] { read_case(text, "c.toml", overrides); });
}

TEST(Case, DefaultsFillAMinimalCase) {
  const Case spec = read_case(minimal(), "c.toml");
  EXPECT_EQ(spec.problem.inputs.size(), 2U);
  EXPECT_EQ(spec.study.generators, std::vector<std::string>{"beta-vae"});
  EXPECT_EQ(spec.study.reference_design, sampling::Design::sobol);
  EXPECT_EQ(spec.lines("generator.beta-vae.loss"), "generator.beta-vae.loss = \"mse\"\n");
}

TEST(Case, TheResolvedTextReadsBackToItself) {
  const Case spec = read_case(
      minimal(), "c.toml",
      {"problem.source=1.2345678901234567e20", "problem.dirichlet.top=-1e-300",
       "problem.dirichlet.right=-0.0", "seed=9223372036854775807", "study.generators=[]"});
  EXPECT_EQ(read_case(spec.resolved, "resolved").resolved, spec.resolved);
}

TEST(Case, SpellingAndExplicitDefaultsKeepTheIdentity) {
  const std::string typed =
      "\ufeffSeed = 1\r\n[Problem]\r\nMesh.Cells = 4.0\r\nkind = 'Diffusion'\r\ndirichlet.LEFT = "
      "1.0\r\n"
      "[Problem.coefficient]\r\nblocks = [2, 1]\r\n"
      "distribution = { kind = 'Log_Uniform', min = 0.001, max = 1 }\r\n[study]\r\ndatasets = 9";
  EXPECT_EQ(read_case(typed, "c.toml").identity(), read_case(minimal(), "c.toml").identity());
  EXPECT_NE(read_case(typed, "c.toml", {"seed=2"}).identity(),
            read_case(typed, "c.toml").identity());
}

TEST(Case, OverridesReachIntoTablesOrReplaceThem) {
  const auto dirichlet = [](const std::vector<std::string>& overrides) {
    return read_case(minimal(), "c.toml", overrides).lines("problem.dirichlet");
  };
  EXPECT_EQ(dirichlet({"problem.dirichlet.top=2"}),
            "problem.dirichlet.left = 1\nproblem.dirichlet.top = 2\n");
  EXPECT_EQ(dirichlet({"problem.dirichlet={top=2}", "problem.dirichlet.top=3"}),
            "problem.dirichlet.top = 3\n");
  EXPECT_EQ(read_case(minimal(), "c.toml", {"problem.coefficient.distribution.min=0.1"})
                .problem.inputs.laws()[0]
                .lowest,
            0.1);
  EXPECT_THAT(read_case(minimal(), "c.toml", {"generator.beta-vae.loss=ssmd"}).resolved,
              HasSubstr("loss = \"ssmd\""));
}

TEST(Case, RefusalsNameFileLineAndKey) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[study]\nsize = [5]", "c.toml:6: `study.size` is unknown; did you mean `sizes`?"},
      {"[colour]\nred = 1", "c.toml:5: `colour` is unknown; the keys here are seed, problem"},
      {"[generator.vae]", "c.toml:5: `generator.vae` is unknown"},
      {"[study]\ndatasets = 'four'", "c.toml:6: `study.datasets` must be a whole number"},
      {"[study]\ndatasets = 2.5", "c.toml:6: `study.datasets` must be a whole number"},
      {"[study]\ndatasets = true", "c.toml:6: `study.datasets` must be a whole number"},
      {"[study]\ndatasets = 1e30", "c.toml:6: `study.datasets` must be a whole number"},
      {"[study]\ndatasets = 1\nDatasets = 2", "is given twice"},
      {"[study]\nsizes = [\n10,\n-1]", "c.toml:8: `study.sizes` must be a whole number"},
      {"[study]\nsizes = 10", "c.toml:6: `study.sizes` must be a list"},
      {"[study]\nsizes = []", "c.toml:6: `study.sizes` needs at least one"},
      {"[study]\nsizes = [5, 5]", "c.toml:6: `study.sizes` lists a size twice"},
      {"[study]\ngenerators = ['vae']", "c.toml:6: `study.generators` must be one of"},
      {"source = nan", "c.toml:5: `problem.source` must be a number of at least -1e+100"},
      {"[generator.beta-vae]\ndropout = 1",
       "c.toml:6: `generator.beta-vae.dropout` must be a number of at least 0 and below 1"},
      {"[study\n", "c.toml:5: "},
  };
  for (const auto& [addition, message] : cases) {
    EXPECT_THAT(refusal(minimal() + addition), HasSubstr(message));
  }
  EXPECT_THAT(refusal(""), HasSubstr("c.toml:1: `problem` is missing"));
  EXPECT_THAT(refusal("\n[problem]\nmesh = {}"),
              HasSubstr("c.toml:3: `problem.mesh.cells` is missing"));
  EXPECT_THAT(refusal("[problem]\nmesh = { cels = 3 }"),
              HasSubstr("c.toml:2: `problem.mesh.cels` is unknown"));
}

TEST(Case, RefusalsUnderSetNameTheOverride) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"seed=-1", "`seed` must be"},
      {"seed", "write it as key=value"},
      {"study.sizes=[1,", ""},
      {"stduy.datasets=1", "`stduy` is unknown; did you mean `study`?"},
      {"problem.mesh=3", "`problem.mesh` must be a table"},
      {"problem.mesh.cells=0", "`problem.mesh.cells` must be"},
      {"problem.dirichlet={}", "`problem.dirichlet` needs a value"},
      {"problem.dirichlet={west=1}",
       "`problem.dirichlet.west` names no boundary of the mesh, which has bottom, left, right, "
       "top"},
      {"problem.coefficient.blocks=[2]", "`problem.coefficient.blocks` needs 2 numbers"},
      {"problem.coefficient.blocks=[5,1]", "`problem.coefficient.blocks` asks for 5 blocks"},
      {"problem.coefficient.distribution={kind='uniform',min=0,max=1}",
       "`problem.coefficient.distribution` must stay above 0"},
      {"problem.coefficient.distribution={kind='uniform',min=2,max=1}",
       "`problem.coefficient.distribution.max` must be above"},
  };
  for (const auto& [assignment, message] : cases) {
    EXPECT_THAT(refusal(minimal(), {assignment}),
                HasSubstr(formatted("--set {}: {}", assignment, message)));
  }
}

TEST(Case, TheManualListsEveryKey) {
  const std::string manual = store::read_text(testing::source_file("docs/case.md")) +
                             store::read_text(testing::source_file("docs/diffusion.md"));
  std::istringstream lines(read_case(minimal(), "c.toml").resolved);
  for (std::string line; std::getline(lines, line);) {
    const std::string path = line.substr(0, line.find(' '));
    EXPECT_NE(manual.find(path.substr(path.rfind('.') + 1) + '`'), std::string::npos) << path;
  }
}

}  // namespace
}  // namespace ensgen::cases
