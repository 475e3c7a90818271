#include <cmath>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "end_to_end/workspace.hpp"
#include "support/gmsh_writer.hpp"

namespace ensgen::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class Meshes : public Workspace {
 protected:
  /// Layers of thickness 1 and 2, with u = 1 at x = 0 and 0 at x = 3.
  Meshes() {
    use("triangles-2.2.msh");
    scratch.write("case.toml", R"([problem]
mesh.file = "part.msh"
dirichlet = { inlet = 1, 6 = 0 }
coefficient.regions = { Rock = 1, "fault zone" = { kind = "uniform", min = 1, max = 2 } })");
  }

  void use(const std::string& mesh) const {
    scratch.write("part.msh", store::read_text(source_file("tests/data/meshes/" + mesh)));
  }

  /// One of the faulty meshes, with `in` at 1 and `out` at 0, and the outflow `q`.
  Outcome estimate_on(const std::string& mesh, const Words& settings = {}) const {
    std::filesystem::remove_all(scratch / "run");
    scratch.write("case.toml", formatted(R"([problem]
mesh.file = '{}'
dirichlet = {{ in = 1, out = 0 }}
coefficient.regions = {{ sand = {{ kind = "uniform", min = 0.5, max = 2 }}, clay = 0.25 }}
[estimate]
solves = 16
quantities.q = {{ kind = "flux", boundary = "out" }})",
                                         source_file("tests/data/faults/" + mesh)));
    return run(command("estimate", settings));
  }

  Outcome solve(const std::string& parameters, const Words& settings = {}) const {
    return run(solve_command(parameters, settings));
  }

  template <class Exact>
  void expect_solution(const Exact& exact) const {
    const Matrix<double> rows = read_csv(scratch / "u.csv", {"x", "u1"});
    for (std::size_t i = 0; i < rows.rows(); ++i) EXPECT_NEAR(rows(i, 1), exact(rows(i, 0)), 1e-11);
  }

  /// A mesh of Gmsh's version 2.2.
  void write_mesh(const Words& nodes, const Words& elements) const {
    std::string text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
    for (const auto& [name, lines] : {std::pair("Nodes", nodes), {"Elements", elements}}) {
      text += formatted("${}\n{}\n", name, lines.size());
      for (int i = 0; const std::string& line : lines) text += formatted("{} {}\n", ++i, line);
      text += formatted("$End{}\n", name);
    }
    scratch.write("part.msh", text);
  }
};

TEST_F(Meshes, LayersInSeriesAreExactInEveryFormat) {
  for (const char* mesh :
       {"triangles-2.2.msh", "quadrilaterals-4.1.msh", "tetrahedra-4.1-binary.msh",
        "prisms-2.2-binary.msh", "serendipity-4.1-binary.msh", "partitioned-4.1.msh"}) {
    SCOPED_TRACE(mesh);
    use(mesh);
    expect_success(solve("fault zone\n4\n"));
    expect_solution([](double x) { return x < 1 ? 1 - x / 1.5 : (3 - x) / 6; });
    // A region within another goes over it, and 2 flows in.
    expect_success(
        solve("flux_inlet,u_6\n-2,5\n", {"problem.coefficient.regions={all=1, 1=4}",
                                         "problem.dirichlet={6={kind='normal',mean=0,std=1}}",
                                         "problem.flux.3={kind='normal',mean=0,std=1}"}));
    expect_solution([](double x) { return 5 + (x < 1 ? 3 - 2 * x : (3 - x) / 2); });
  }
}

TEST_F(Meshes, RandomBoundaryValuesAndSourcesAreEstimatedFromFewSolves) {
  // The outflow is g k / (k + 2) for the value g at the inlet, plus a share of the source s in the
  // rock: s k / (2 k + 4).
  expect_success(run(command("estimate", {"problem.dirichlet.inlet={kind='normal',mean=3,std=1}",
                                          "problem.source={rock={kind='gamma',shape=2,scale=1}}",
                                          "estimate.solves=32", "estimate.sensitivity=true",
                                          "estimate.quantities.out={kind='flux',boundary=6}",
                                          "estimate.quantities.in={kind='flux',boundary='inlet'}"}),
                     2));
  const double share = 1 - 2 * std::log(4.0 / 3);
  const json quantities = summary()["quantities"];
  EXPECT_EQ(summary()["generator"], "minimal-residual");
  EXPECT_LT(summary()["candidates"]["minimal-residual"]["held_out_error"], 1e-5);
  EXPECT_NEAR(quantities["out"]["mean"]["value"], 4 * share, 1e-4);
  EXPECT_NEAR(quantities["in"]["mean"]["value"], 2 - 4 * share, 1e-4);
  const std::string fields = store::read_text(scratch / "run/sobol_fields.csv");
  EXPECT_THAT(fields, HasSubstr("u_inlet_first"));

  // The run holds its mesh, and refuses another.
  use("quadrilaterals-4.1.msh");
  expect_refusal(run(command("estimate")), "mesh file");
  std::filesystem::remove(scratch / "part.msh");
  expect_success(run({"generate", scratch / "run", "--count", "2", "--out", scratch / "g.csv"}));
  expect_success(run({"residual", scratch / "run"}));
}

TEST_F(Meshes, AStudyOfAFieldHasDistances) {
  const Words field{"problem.coefficient={kind='lognormal-field',terms=8}",
                    "study={sizes=[16,256],datasets=2,reference=2048,generators=[]}"};
  expect_success(run(command("study", field)));
  const json errors = summary()["errors"];
  EXPECT_GT(errors[1]["w1_mean"], 0);
  EXPECT_LT(errors[1]["w1_mean"], errors[0]["w1_mean"]);
  expect_refusal(run(command("study", {"study.generators=['conv-vae']"})), "regular grid");
}

TEST_F(Meshes, CookiesHaveTheirPublishedValues) {
  expect_success(run({"estimate", source_file("jobs/cookies.toml"), "--out", scratch / "run"}, 2));
  const json mean = summary()["quantities"]["heat"]["mean"];
  EXPECT_NEAR(mean["value"].get<double>() / 0.064202367, 1, 1e-3);
  EXPECT_LT(mean["high"].get<double>() / mean["value"].get<double>() - 1, 1e-5);
}

TEST_F(Meshes, MistakesAreNamed) {
  const auto refused = [&](const Words& settings, const std::string& cause) {
    expect_refusal(run(command("estimate", settings)), cause);
  };
  refused({"problem.dirichlet.outlet=0"}, "which has 6, exterior, inlet (tag 3)");
  refused({"problem.coefficient.regions={rock=1}"}, "in `fault zone`");
  refused({"problem.coefficient.regions.2=1"}, "given twice");
  refused({"problem.coefficient.regions.rock={kind='normal',mean=1,std=1}"}, "must stay above 0");
  refused({"problem.shapes={a={max=[2,1]},b={min=[1,0]}}", "problem.source={a=1,b=2}"}, "overlap");
  refused({"problem.shapes.a={centre=[9,9],radius=1}"}, "problem.shapes.a");
  refused({"problem.mesh.file=case.toml"}, "$MeshFormat");
  scratch.write("part.msh", store::read_text(scratch / "part.msh").substr(0, 900));
  refused({}, "part.msh");

  const Words plain{"problem.dirichlet={1=0}", "problem.coefficient={default=1}"};
  write_mesh({"0 0 0", "1 0 0", "0 1 0", "2 0 0"},
             {"1 2 1 1 1 3", "2 2 5 1 1 2 3", "2 2 7 1 1 2 4"});
  refused(plain, "the cell at (1, 0) in `7` is degenerate");
  write_mesh({"0 0 0", "1 0 0", "0 1 0", "2 0 0", "3 0 0", "2 1 0"},
             {"1 2 1 1 1 3", "2 2 5 1 1 2 3", "2 2 7 1 4 5 6"});
  refused(plain, "singular");
  write_mesh({"0 0 0", "1 0 0", "0 1 1"}, {"1 2 1 1 1 3", "2 2 5 1 1 2 3"});
  refused(plain, "one plane");
  write_mesh({"0 0 0", "1 0 0", "0 1 0"}, {"1 2 1 1 1 3", "2 2 5 1 1 2 4"});
  refused(plain, "part.msh: line 13, in $Elements: element 2 has the node 4");
}

TEST_F(Meshes, AReversedCurveIsPartOfItsGroup) {
  expect_success(estimate_on("negative-tags.msh",
                             {"problem.dirichlet={wall=0}", "problem.source=1",
                              "problem.coefficient={default=1}", "estimate.quantities={}"}));
  EXPECT_NEAR(std::ranges::max(read_csv(scratch / "run/statistics.csv", {"mean"}).column(0)),
              0.0736, 1e-4);
}

TEST_F(Meshes, PartsThatShareNoNodesAreRefusedUnlessACrackIsMeant) {
  for (const char* mesh : {"unfragmented.msh", "doubled-line.msh"}) {
    const Outcome outcome = estimate_on(mesh);
    expect_refusal(outcome, "do not share their nodes at (1, 0.");
    EXPECT_THAT(outcome.error, HasSubstr("BooleanFragments"));
  }
  expect_success(estimate_on("unfragmented.msh", {"problem.mesh.cracks='exterior'"}));
  EXPECT_NEAR(mean_of("q"), 0, 1e-14);
}

TEST_F(Meshes, InvertedCellsAreNamed) {
  const Outcome outcome = estimate_on("folded.msh");
  expect_refusal(outcome, "inverted");
  EXPECT_THAT(outcome.error, ::testing::ContainsRegex("element 11 .* element 12 "));
}

TEST_F(Meshes, ANodeThatNoCellUsesMattersOnlyIfTheCaseNamesIt) {
  expect_success(estimate_on("unused-node.msh"));
  EXPECT_NEAR(mean_of("q"), 0.25 - std::log(3.0) / 24, 2e-5);
  expect_refusal(estimate_on("unused-node.msh", {"problem.dirichlet.probe=0"}), "at (30, 47, 5)");
}

TEST_F(Meshes, APointAndALineInASolidAreBoundaries) {
  const Words well{
      "problem.dirichlet={in=1,well=0}", "problem.coefficient={default=1}",
      "estimate.quantities={q={kind='flux',boundary='well'},in={kind='flux',boundary='in'}}"};
  for (const char* mesh : {"point.msh", "line3d.msh"}) {
    expect_success(estimate_on(mesh, well));
    EXPECT_GT(mean_of("q"), 0.1);
    EXPECT_NEAR(mean_of("q"), -mean_of("in"), 1e-12);
    EXPECT_EQ(std::ranges::min(read_csv(scratch / "run/statistics.csv", {"mean"}).column(0)), 0);
  }
}

TEST_F(Meshes, PeriodicSidesAreJoined) {
  // A ring, held at x = 1. A source s between there and x = 2 makes u = s / 4 at both ends.
  Drawing ring;
  ring.add_box("a", {0, 0, 0}, {1, 1, 0}, {4, 1}, true, true);
  ring.add_box("b", {1, 0, 0}, {2, 1, 0}, {4, 1}, true, true);
  for (const double y : {0, 1})
    ring.images.emplace_back(ring.node({0, y, 0}), ring.node({2, y, 0}));
  scratch.write("part.msh", gmsh_file(ring));
  Words settings{"problem.dirichlet={a-right=0}", "problem.coefficient={default=1}",
                 "problem.source={b={kind='uniform',min=0,max=8}}", "estimate.solves=16",
                 "estimate.quantities.u={kind='point',at=[0,0.5]}"};
  expect_success(run(command("estimate", settings), 2));
  EXPECT_NEAR(mean_of("u"), 1, 1e-4);
  settings.emplace_back("problem.mesh.periodic=false");
  expect_refusal(run(command("estimate", settings)), "mesh file");
  std::filesystem::remove_all(scratch / "run");
  expect_success(run(command("estimate", settings)));
  EXPECT_EQ(mean_of("u"), 0);
}

TEST_F(Meshes, AStoredEstimateRefusesAnotherMesh) {
  std::filesystem::copy(source_file("tests/data/stored-estimate-1"), scratch / "run");
  std::string mesh = store::read_text(scratch / "part.msh");
  scratch.write("part.msh", mesh.replace(mesh.find("\n3 3 0 0"), 8, "\n3 4 0 0"));
  expect_refusal(run({"estimate", scratch / "run/case.toml", "--out", scratch / "run", "--set",
                      formatted("folder='{}'", scratch / ".")}),
                 "choose another --out");
}

TEST_F(Meshes, AStoredEstimateOpensAndContinues) {
  std::filesystem::copy(source_file("tests/data/stored-estimate-1"), scratch / "run");
  const Words columns{"x", "y", "mean", "mean_halfwidth", "std"};
  const Matrix<double> stored = read_csv(scratch / "run/statistics.csv", columns);
  expect_success(run({"report", scratch / "run"}));
  expect_success(run({"generate", scratch / "run", "--count", "2", "--out", scratch / "g.csv"}));
  EXPECT_EQ(read_csv(scratch / "g.csv", {"x"}).column(0), stored.column(0));

  expect_success(run({"estimate", scratch / "run/case.toml", "--out", scratch / "run", "--set",
                      formatted("folder='{}'", scratch / ".")}));
  EXPECT_EQ(summary()["solves_reused"], 8);
  EXPECT_EQ(summary()["trainings_reused"], 8);
  EXPECT_THAT(read_csv(scratch / "run/statistics.csv", columns).values(),
              ::testing::Pointwise(::testing::DoubleNear(1e-12), stored.values()));
}

TEST_F(Meshes, AConcaveQuadrilateralIsCutAtItsInnerCornerAndALoneNodeDropped) {
  write_mesh({"9 9 0", "0 0 0", "2 1 0", "4 0 0", "2 3 0"}, {"15 2 0 1 1", "3 2 5 1 2 3 4 5"});
  expect_success(
      run(command("estimate", {"problem.dirichlet={exterior=1}", "problem.coefficient={default=1}",
                               "estimate.quantities.area={kind='integral'}"})));
  EXPECT_NEAR(summary()["quantities"]["area"]["mean"]["value"], 4, 1e-12);
}

}  // namespace
}  // namespace ensgen::testing
