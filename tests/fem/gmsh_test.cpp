#include "mesh/gmsh.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "core/format.hpp"
#include "fem/boundaries.hpp"
#include "fem/diffusion.hpp"
#include "fem/session.hpp"
#include "support/files.hpp"
#include "support/gmsh_writer.hpp"

namespace ensgen::fem {
namespace {

using enum Condition::Kind;
using testing::Drawing;
using testing::gmsh_file;
using ::testing::HasSubstr;
using Conditions = std::vector<Condition>;
using Point = Drawing::Point;

Mesh glued_mesh(const std::string& file, const std::vector<std::string>& cracks = {}) {
  mesh::ImportedMesh read = mesh::read_gmsh(file);
  require_glued(read.mesh, read.contacts, cracks);
  return std::move(read.mesh);
}

std::string fault_of(const std::string& file) {
  return testing::refusal_of([&] { glued_mesh(file); });
}

/// D is 1, but 4 in the material "b". So is the source, if there is one, and elsewhere 0.
struct Solved {
  Solved(const std::string& file, const Conditions& conditions, bool has_source = false) {
    Equation equation{.mesh = glued_mesh(file)};
    equation.regions.resize(equation.mesh.cells.rows());
    const std::vector<int> cells = equation.mesh.materials.members["b"];
    for (const int cell : cells) equation.regions[cell] = 1;
    impose(conditions, equation);
    equation.forcings[0].add_source(equation.mesh, cells, has_source ? 4 : 0);
    problem = make_diffusion(equation, {{"a", 1.0}, {"b", 4.0}});
    u = problem->solve({});
  }

  double of(const QuantitySpec& spec) const {
    const Quantity quantity = problem->quantity(spec);
    return quantity.values({1, 0}, quantity.probe({1, u.size(), u}))[0];
  }

  double at(std::vector<double> point) const { return of({.point = std::move(point)}); }

  double through(const std::string& boundary) const {
    return of({.kind = QuantitySpec::Kind::flux, .boundary = boundary});
  }

  std::unique_ptr<Model> problem;
  std::vector<double> u;
};

/// "a" for x < 1, and "b" beside it.
Drawing two_boxes(const std::vector<int>& cells, bool triangles = false) {
  Drawing drawing;
  drawing.add_box("a", {0, 0, 0}, {1, 1, 1}, cells, true, triangles);
  drawing.add_box("b", {1, 0, 0}, {2, 1, 1}, cells, true, triangles);
  return drawing;
}

TEST(Gmsh, OneGeometryWrittenInManyWaysHasOneSolution) {
  const Session session;
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool solid = seed % 3 == 0;
    const bool triangles = seed % 3 == 1;
    Drawing drawing = two_boxes(std::vector(solid ? 3 : 2, 3), triangles);
    for (auto& piece : drawing.pieces) {
      if (piece.groups[0].size() == 1) piece.groups.emplace_back("both");
    }
    const std::vector<double> probe = solid ? std::vector{1.4, 0.3, 0.6} : std::vector{1.4, 0.3};
    // Layers in series, which every way of splitting the cells solves exactly.
    const Solved layers(gmsh_file(drawing, random), {{value, "a-left", 1}, {value, "b-right", 0}});
    EXPECT_NEAR(layers.at(probe), 0.12, 1e-13);
    EXPECT_NEAR(layers.through("b-right"), 0.8, 1e-13);

    drawing.pieces.push_back({15, {drawing.node({1, 1.0 / 3, 0})}, {"well"}});
    const Conditions all{{value, "a-left", 1}, {value, "well", -1}, {outflow, "b-top", 2}};
    EXPECT_NEAR(Solved(gmsh_file(drawing, random, triangles), all, true).at(probe),
                Solved(gmsh_file(drawing), all, true).at(probe), 1e-12);
  }
}

TEST(Gmsh, DamageIsRefusedOrHarmless) {
  const Drawing drawing = two_boxes({2, 2});
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    std::string file = gmsh_file(drawing, random);
    if (seed % 4 == 0) {
      file.resize(random() % (file.size() - 12));
      EXPECT_NE(fault_of(file), "not refused") << seed;
      continue;
    }
    file[random() % file.size()] = static_cast<char>('0' + random() % 10);
    refused += fault_of(file) != "not refused" ? 1 : 0;
  }
  EXPECT_GT(refused, 500U);
}

TEST(Gmsh, AFaultInTheFileIsNamedByItsLine) {
  const auto file = [](const std::string& nodes, const std::string& elements) {
    return formatted(
        "$MeshFormat\n2.2 0 "
        "8\n$EndMeshFormat\n$Nodes\n{}\n$EndNodes\n$Elements\n{}\n$EndElements\n",
        nodes, elements);
  };
  const std::string nodes = "3\n1 0 0 0\n2 1 0 0\n3 0 1 0";
  EXPECT_EQ(fault_of(file(nodes, "1\n7 2 0 1 2 3")), "not refused");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {file(nodes, "1\n7 2 0 1 2 4"), "line 12, in $Elements: element 7 has the node 4"},
           {file(nodes, "1\n7 2 0 0 1 2"), "has the node 0"},
           {file(nodes, "2\n7 2 0 1 2 3"), "fewer entries"},
           {file(nodes, "1\n7 2 0 1 2 3\n8 2 0 1 2 3"), "more entries"},
           {file(nodes, "1\n7 2 0 1 2 3 3"), "wrong number of values"},
           {file(nodes, "1\n7 34 0 1 2 3"), "element type 34"},
           {file(nodes, "1\n7 2 0 1 2 2"), "degenerate"},
           {file("3\n1 0 0 0\n2 1 0 0\n2 0 1 0", "0"), "two nodes have the number 2"},
           {file("1\n1 nan 0 0", "0"), "not a finite number"},
           {file("1\n1 0,5 0 0", "0"), "`0,5`"},
           {"$MeshFormat\n4 0 8\n$EndMeshFormat\n", "version 4 "}}) {
    EXPECT_THAT(fault_of(text), HasSubstr(cause));
  }
}

TEST(Validation, PartsThatTouchOrOverlapAreRefusedInAnyPosition) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit;
    const auto cells = [&] {
      std::vector<int> counts(2 + seed % 2);
      for (int& count : counts) count = static_cast<int>(2 + random() % 3);
      return counts;
    };
    const auto fault_with = [&](const Point& low, const Point& high, bool shares_nodes = false) {
      Drawing drawing;
      drawing.add_box("a", {0, 0, 0}, {1, 1, 1}, std::vector(2 + seed % 2, 5));
      drawing.add_box("b", low, high, cells(), shares_nodes);
      // Turned, in other units, and far from the origin.
      const double angle = seed % 4 < 2 ? 0 : 7 * unit(random);
      const double size = std::pow(10, 6 * unit(random) - 3);
      for (auto& [x, y, z] : drawing.points) {
        std::tie(x, y, z) =
            std::tuple(size * (x * std::cos(angle) - y * std::sin(angle) + 5e4),
                       size * (x * std::sin(angle) + y * std::cos(angle)), size * z);
      }
      return fault_of(gmsh_file(drawing, random));
    };
    SCOPED_TRACE(seed);
    const double shift = 0.5 * unit(random);
    EXPECT_THAT(fault_with({1, shift, 0}, {2, 1 + shift, 1}), HasSubstr("do not share"));
    EXPECT_THAT(fault_with({1, 0, 0}, {2, 1, 1}, true),
                HasSubstr("do not share"));  // hanging nodes
    EXPECT_THAT(fault_with({1.002, 0, 0}, {2, 1, 1}), HasSubstr("do not share"));
    EXPECT_THAT(fault_with({0.99 - shift, shift, 0}, {2, 2, 1}), HasSubstr("overlap"));
    EXPECT_THAT(fault_with({0.3, 0.3, 0.3}, {0.31 + shift, 0.5, 0.6}), HasSubstr("overlap"));
    EXPECT_THAT(fault_with({0, 0, 0}, {1, 1, 1}), HasSubstr("overlap"));
    EXPECT_EQ(fault_with({1.2, shift, 0}, {2, 1, 1}), "not refused");
  }
}

TEST(Validation, ThinLayersAndSlitsAreValid) {
  for (const std::vector<int>& cells : {std::vector{2, 1}, {2, 1, 2}}) {
    Drawing drawing;
    drawing.add_box("a", {0, 0, 0}, {1, 1e-5, 1}, cells);
    EXPECT_EQ(fault_of(gmsh_file(drawing)), "not refused");
    drawing.add_box("b", {0, 1e-5, 0}, {1, 1e-3, 1}, cells);
    drawing.add_box("c", {0, 1e-3, 0}, {1, 2e-3, 1}, cells);
    std::erase_if(drawing.pieces, [&](const Drawing::Piece& piece) {
      return piece.groups[0].starts_with('b') && drawing.points[piece.nodes[0]][0] > 0;
    });
    EXPECT_EQ(fault_of(gmsh_file(drawing)), "not refused");
  }
}

TEST(Validation, ACrackMustBeNamed) {
  Drawing drawing;
  drawing.add_box("a", {0, 0, 0}, {1, 1, 0}, {2, 2});
  drawing.add_box("b", {1, 0, 0}, {2, 1, 0}, {3, 3}, false);
  for (const char* crack : {"a-right", "b-left", "exterior"})
    EXPECT_NO_THROW(glued_mesh(gmsh_file(drawing), {crack}));
  EXPECT_THAT(testing::refusal_of([&] { glued_mesh(gmsh_file(drawing), {"a-top"}); }),
              HasSubstr("at (1, 0."));
}

TEST(Validation, AnInvertedCellOfASolidIsNamed) {
  Drawing drawing;
  drawing.add_box("a", {0, 0, 0}, {3, 3, 3}, {3, 3, 3});
  drawing.points[drawing.node({1, 1, 1})] = {2.3, 1.2, 1.1};
  EXPECT_THAT(fault_of(gmsh_file(drawing)), HasSubstr("inverted"));
}

TEST(Splitting, CollapsedAndStraightCornersLeaveNoFlatCell) {
  Drawing flat{.points = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {1, 1, 0}, {2, 1, 0}},
               .pieces = {{3, {0, 1, 2, 3}, {"a"}}, {3, {2, 4, 3, 3}, {"a"}}}};
  EXPECT_EQ(glued_mesh(gmsh_file(flat)).cells.rows(), 3U);
  const Drawing wedge{.points = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                      .pieces = {{5, {0, 1, 2, 2, 3, 4, 5, 5}, {"a"}}}};
  EXPECT_EQ(glued_mesh(gmsh_file(wedge)).cells.rows(), 3U);
}

TEST(Boundaries, OneWithinAnotherOverridesIt) {
  const Session session;
  const std::string file = gmsh_file(two_boxes({4, 4}));
  const Solved hot(file, {{value, "exterior", 0}, {value, "a-left", 1}}, true);
  EXPECT_EQ(hot.at({0, 0.5}), 1);
  EXPECT_NEAR(hot.through("exterior"), 4, 1e-12);
  const Solved heated(file,
                      {{value, "a-left", 0}, {outflow, "exterior", -1}, {outflow, "a-top", 0}});
  EXPECT_NEAR(heated.through("a-left"), 4, 1e-12);
  EXPECT_GT(Solved(file, {{value, "exterior", 0}, {outflow, "a-left", -1}}).at({0, 0.5}), 0.1);

  Drawing drawing = two_boxes({4, 4});
  for (auto& piece : drawing.pieces) {
    if (piece.groups[0] == "a-top" || piece.groups[0] == "a-left") piece.groups.emplace_back("one");
    if (piece.groups[0] == "a-top" || piece.groups[0] == "b-top") piece.groups.emplace_back("two");
  }
  EXPECT_THAT(testing::refusal_of(
                  [&] { Solved(gmsh_file(drawing), {{value, "one", 0}, {value, "two", 1}}); }),
              HasSubstr("`one` and `two` overlap"));
  EXPECT_NEAR(Solved(gmsh_file(drawing),
                     {{value, "b-right", 0}, {outflow, "one", -1}, {outflow, "two", -1}})
                  .through("b-right"),
              3, 1e-12);
}

TEST(Boundaries, AGroupMayBeCalledExteriorInAnyLetterCase) {
  Drawing drawing = two_boxes({1, 1});
  drawing.pieces[1].groups = {"Exterior"};
  EXPECT_FALSE(glued_mesh(gmsh_file(drawing)).boundaries.members.contains("exterior"));
}

TEST(Boundaries, APointOrALineTakesARate) {
  const Session session;
  Drawing drawing = two_boxes({2, 2, 2});
  drawing.pieces.push_back({15, {drawing.node({1, 0.5, 0.5})}, {"spring"}});
  drawing.pieces.push_back(
      {1, {drawing.node({1.5, 0, 0}), drawing.node({1.5, 0.5, 0})}, {"drain"}});
  drawing.pieces.push_back({1, {drawing.node({0, 0, 0}), drawing.node({2, 1, 1})}, {"across"}});
  const Solved solved(gmsh_file(drawing),
                      {{value, "a-left", 0}, {outflow, "spring", -3}, {outflow, "drain", 1}});
  EXPECT_NEAR(solved.through("a-left"), 2.5, 1e-12);
  EXPECT_THAT(mesh::read_gmsh(gmsh_file(drawing)).loose,
              ::testing::ElementsAre(::testing::Key("across")));
}

TEST(Periodic, PairedSidesAreJoinedUnlessBothHaveACondition) {
  const Session session;
  for (unsigned seed = 0; seed < 16; ++seed) {
    std::mt19937 random(seed);
    Drawing drawing = two_boxes(std::vector(2 + seed % 2, 4));
    for (int node = 0; const auto& [x, y, z] : std::vector(drawing.points)) {
      if (seed % 4 > 1) drawing.period = 2;
      if (x == 0 && !drawing.period) drawing.images.emplace_back(node, drawing.node({2, y, z}));
      ++node;
    }
    const std::string file = gmsh_file(drawing, random);
    const auto at = [&](const Solved& solved, double x) {
      return solved.at(seed % 2 == 0 ? std::vector{x, 0.5} : std::vector{x, 0.5, 0.5});
    };
    // On a ring that is held at x = 1, u = 0.4 (1 - x) in "a". Where the diagonals of the cells are
    // irregular, the nodes scatter about that.
    SCOPED_TRACE(seed);
    const Solved ring(file, {{value, "a-right", 0}}, true);
    EXPECT_EQ(at(ring, 0), at(ring, 2));
    EXPECT_NEAR(at(ring, 0), 0.4, 0.01);
    EXPECT_NEAR(ring.through("a-right"), 4, 1e-12);
    EXPECT_NEAR(at(Solved(file, {{value, "a-left", 1}, {outflow, "b-right", 1}}), 2), -0.25, 1e-12);
    EXPECT_THAT(testing::refusal_of([&] { Solved(file, {{value, "a-left", 1}}); }),
                HasSubstr("periodic"));
    EXPECT_TRUE(mesh::read_gmsh(file, false).mesh.periodic.empty());
  }
}

}  // namespace
}  // namespace ensgen::fem
