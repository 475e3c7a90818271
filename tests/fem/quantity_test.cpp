// What a problem offers beside its solves: quantities, its operator, and coefficient fields.

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "fem/diffusion.hpp"
#include "fem/equations.hpp"
#include "fem/session.hpp"
#include "mesh/gmsh.hpp"
#include "mesh/transfer.hpp"
#include "store/files.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace ensgen::fem {
namespace {

using enum QuantitySpec::Kind;
using ::testing::HasSubstr;
using Values = std::vector<double>;

double measured(Model& problem, const Values& parameters, const QuantitySpec& spec) {
  const Quantity quantity = problem.quantity(spec);
  const Values u = problem.solve(parameters);
  return quantity.values({1, parameters.size(), parameters}, quantity.probe({1, u.size(), u}))[0];
}

/// log D = ξ₁ x + ξ₂ sin 5y
LogField two_modes(double median) {
  const auto modes = [](const Matrix<double>& points) {
    Matrix<double> values(points.rows(), 2);
    for (std::size_t i = 0; i < points.rows(); ++i) {
      values.set_row(i, Values{points(i, 0), std::sin(5 * points(i, 1))});
    }
    return values;
  };
  return {.median = median, .terms = 2, .modes = modes};
}

/// v' (A(p) u - load) for a random v that vanishes on the fixed nodes, by the problem's operator.
double tested_residual(Model& problem, const Values& parameters, std::size_t terms) {
  const Values u = problem.solve(parameters);
  Matrix<double> vectors = testing::random_matrix(2, u.size(), 1);
  vectors.set_row(1, u);
  for (std::size_t node = 0; node < u.size(); ++node) {
    if (std::fmod(problem.coordinates()(node, 0), 1) == 0) vectors(0, node) = 0;
  }
  const auto source = problem.equation()->linear_operator(terms);
  const Matrix<double> weights = source->weights({1, parameters.size(), parameters});
  double sum = 0;
  const Values load = source->project(vectors, [&](std::size_t t, const Matrix<double>& term) {
    sum += weights(0, t) * term(0, 1);
  });
  return sum - load[0];
}

TEST(Quantities, TwoLayersInSeries) {
  const Session session;
  for (const std::vector<std::size_t>& blocks : {std::vector<std::size_t>{2, 1}, {2, 1, 1}}) {
    Equation equation = block_equation(6, blocks);
    for (int cell = 0; const int region : equation.regions) {
      equation.mesh.materials.members[region == 0 ? "near" : "far"].push_back(cell++);
    }
    const auto problem = make_blocks(equation);
    const Values d{1, 3};  // u falls to 1/4 in the middle.
    const auto on_each_axis = [&](double value) { return Values(blocks.size(), value); };
    EXPECT_NEAR(measured(*problem, d, {.kind = flux, .boundary = "right"}), 1.5, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = flux, .boundary = "left"}), -1.5, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = point, .point = on_each_axis(0.2)}), 0.7, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = point, .point = on_each_axis(1)}), 0, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = integral}), 0.375, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = integral, .region = "far"}), 0.0625, 1e-12);
    EXPECT_NEAR(measured(*problem, d, {.kind = integral, .min = {0}, .max = {0.5}}), 0.3125, 1e-12);
    EXPECT_THAT(testing::refusal_of([&] { problem->quantity({.point = on_each_axis(1.01)}); }),
                HasSubstr("outside"));
  }
}

TEST(Quantities, FluxesAddUpToTheSourceWhereFixedSidesMeet) {
  const Session session;
  Equation equation = block_equation(9, {2, 2}, {{Condition::Kind::value, "top", 0.3}});
  add_source(equation, 5);
  const auto problem = make_diffusion(equation, two_modes(0.1));
  double total = 0;
  for (const auto& [side, shares] : equation.outlets) {
    total += measured(*problem, {1, -2}, {.kind = flux, .boundary = side});
  }
  EXPECT_NEAR(total, 5, 1e-12);
}

TEST(Field, AnExponentialCoefficientHasItsClosedFormFlux) {
  const Session session;
  const auto problem = make_diffusion(block_equation(64, {1, 1}), two_modes(3));
  EXPECT_NEAR(measured(*problem, {2, 0}, {.kind = flux, .boundary = "right"}),
              3 * 2 / (1 - std::exp(-2)), 1e-3);
  EXPECT_THAT(testing::refusal_of([&] { problem->check(Values{1e4, 0}); }), HasSubstr("range"));
}

TEST(Operator, SolutionsSatisfyItAndPatchesApproachIt) {
  const Session session;
  Equation equation = block_equation(24, {3, 1});
  add_source(equation, 2);
  EXPECT_NEAR(tested_residual(*make_blocks(equation), {1, 0.01, 0.3}, 1), 0, 1e-12);

  const auto field = make_diffusion(equation, two_modes(1));
  EXPECT_NEAR(tested_residual(*field, {1, -1}, 5000), 0, 1e-12);
  EXPECT_EQ(field->equation()->linear_operator(37)->terms(), 37);
  EXPECT_LT(std::abs(tested_residual(*field, {1, -1}, 576)),
            std::abs(tested_residual(*field, {1, -1}, 4)));
}

TEST(Residual, ItVanishesAtSolutionsAndHasItsDerivatives) {
  const Session session;
  Equation equation = block_equation(5, {2, 1});
  add_source(equation, 2);
  for (const auto& problem : {make_blocks(equation), make_diffusion(equation, two_modes(3))}) {
    const auto residual = problem->equation()->residual();
    const Values p{0.7, 0.2};
    const Matrix<double> u(1, 36, problem->solve(p));
    const Matrix<double> d = testing::random_matrix(1, 36, 1);
    const auto at = [&](const Values& parameters, double step) {
      return residual->squared(parameters, plus(u, step, d).values(), {}, {});
    };
    EXPECT_LT(at(p, 0), 1e-26);
    EXPECT_NEAR(at(p, 0.1), 0.01 * residual->second_variation(p, d.values()), 1e-12);

    Values to_parameters(2);
    Values to_field(36);
    residual->squared(p, plus(u, 0.1, d).values(), to_parameters, to_field);
    EXPECT_NEAR(to_parameters[1], (at({0.7, 0.2 + 1e-6}, 0.1) - at({0.7, 0.2 - 1e-6}, 0.1)) / 2e-6,
                1e-6);
    EXPECT_NEAR(std::inner_product(to_field.begin(), to_field.end(), d.values().begin(), 0.0),
                (at(p, 0.11) - at(p, 0.09)) / 0.02, 1e-9);
  }
}

TEST(Residual, ItHasItsDerivativesInBoundaryValuesAndLoads) {
  const Session session;
  Equation equation = block_equation(8, {2, 1});
  equation.forcings.resize(3, {.load = Values(81)});
  for (const int node : equation.mesh.boundaries.members.at("right"))
    equation.forcings[1].fixed[node] = 1;
  equation.forcings[2].add_outflow(equation.mesh, equation.mesh.simplices_on("top"), 1);
  const auto problem = make_diffusion(equation, {{"fixed", 2.0}, {"free"}});
  const auto residual = problem->equation()->residual();
  const Values p{0.7, -0.4, 3};
  EXPECT_LT(residual->squared(p, problem->solve(p), {}, {}), 1e-26);

  const Matrix<double> v = testing::random_matrix(1, 81, 1);
  Values gradient(3);
  Values compressed(3);
  EXPECT_NEAR(residual->squared(p, v.values(), gradient, {}),
              residual->at(v.values())(p, compressed), 1e-10);
  EXPECT_THAT(compressed, ::testing::Pointwise(::testing::DoubleNear(1e-10), gradient));
  for (std::size_t j = 0; j < p.size(); ++j) {
    const auto at = [&](double step) {
      Values moved = p;
      moved[j] += step;
      return residual->squared(moved, v.values(), {}, {});
    };
    EXPECT_NEAR(gradient[j], (at(1e-6) - at(-1e-6)) / 2e-6, 1e-6);
  }
}

TEST(Mesh, TheSidesOfABoxHaveTheirAreas) {
  for (const std::size_t dimension : {2, 3}) {
    const Mesh mesh = mesh::unit_box(3, dimension);
    for (std::size_t k = 0; const std::string& side : mesh::box_sides(dimension)) {
      Forcing unit{.load = Values(mesh.coordinates.rows())};
      unit.add_outflow(mesh, mesh.simplices_on(side), -1);
      EXPECT_NEAR(std::reduce(unit.load.begin(), unit.load.end()), 1, 1e-14);
      for (const int node : mesh.boundaries.members.at(side))
        EXPECT_EQ(mesh.coordinates(node, k / 2), k % 2);
      ++k;
    }
  }
}

TEST(Mesh, ALinearFieldIsInterpolatedExactlyAndIsZeroOutside) {
  const Mesh mesh =
      mesh::read_gmsh(
          store::read_text(testing::source_file("tests/data/meshes/tetrahedra-4.1-binary.msh")))
          .mesh;
  const std::size_t nodes = mesh.coordinates.rows();
  const Matrix<double> grid = on_grid(mesh, 7).probe({1, nodes, mesh.coordinates.column(0)});
  for (std::size_t i = 0; i < grid.columns(); ++i) {
    const bool inside = i / 7 % 7 <= 2 && i / 49 <= 2;
    EXPECT_NEAR(grid(0, i), inside ? 0.5 * static_cast<double>(i % 7) : 0, 1e-12) << i;
  }
}

TEST(Residual, OneNodeByHandInAnyUnit) {
  const auto problem = make_blocks(block_equation(2, {1, 1}));
  Values v{1, 0.5, 0,   1, 0.6,
           0, 1,   0.5, 0};  // The centre's row gives 0.4, and each neighbour's -0.1.
  for (const double unit : {1.0, 1e-9}) {
    EXPECT_NEAR(problem->equation()->residual()->squared(Values{unit}, v, {}, {}), 0.18, 1e-14);
  }
}

TEST(Mesh, ClustersAreEvenAndCompact) {
  const Mesh mesh = mesh::unit_box(8, 2);
  const std::vector<int> quadrants = mesh::block_regions(mesh, std::vector<std::size_t>{2, 2});
  const std::vector<int> four = mesh::clusters(centroids(mesh), 4);
  std::map<std::pair<int, int>, int> overlaps;
  for (std::size_t cell = 0; cell < four.size(); ++cell) ++overlaps[{four[cell], quadrants[cell]}];
  EXPECT_EQ(overlaps.size(), 4);
  const std::vector<int> many = mesh::clusters(centroids(mesh), 50);
  for (int label = 0; label < 50; ++label) {
    EXPECT_THAT(std::ranges::count(many, label), ::testing::AnyOf(2, 3));
  }
}

}  // namespace
}  // namespace ensgen::fem
