#include "fem/diffusion.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "core/error.hpp"
#include "fem/equations.hpp"
#include "fem/session.hpp"
#include "support/files.hpp"

namespace ensgen::fem {
namespace {

using std::numbers::pi;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

std::vector<double> random_coefficients(std::size_t count, std::mt19937& random) {
  std::vector<double> values(count);
  for (double& value : values) value = std::pow(1e-3, std::uniform_real_distribution()(random));
  return values;
}

class EveryMethod : public ::testing::TestWithParam<Method> {
 protected:
  static std::unique_ptr<Model> make(const Equation& equation) {
    return make_blocks(equation, {.method = GetParam()});
  }

  static void expect_dolfinx(const std::string& name, std::size_t cells, std::size_t blocks) {
    const std::string stem = testing::source_file("tests/data/" + name);
    const auto problem = make(block_equation(cells, {blocks, blocks}));
    const auto parameters =
        testing::read_csv(stem + ".parameters.csv", numbered("D", blocks * blocks));
    for (std::size_t k = 0; k < parameters.rows(); ++k) {
      const auto expected =
          testing::read_csv(stem + ".solutions.csv", {"u" + std::to_string(k + 1)});
      EXPECT_THAT(problem->solve(parameters.row(k)),
                  Pointwise(DoubleNear(1e-10), expected.values()));
    }
  }

 private:
  Session session_;
};

INSTANTIATE_TEST_SUITE_P(Diffusion, EveryMethod,
                         ::testing::Values(Method::automatic, Method::cholesky, Method::supernodal,
                                           Method::condensation, Method::multigrid,
                                           Method::deflation));

TEST_P(EveryMethod, MatchesDolfinx) {
  expect_dolfinx("blocks2x2-cells21", 21, 2);
  expect_dolfinx("blocks4x4-cells40", 40, 4);
}

TEST_P(EveryMethod, LayersInSeriesConductAsTheirHarmonicMeanInAnyUnit) {
  for (const std::vector<std::size_t>& blocks : {std::vector<std::size_t>{2, 1}, {2, 1, 1}}) {
    const auto problem = make(block_equation(6, blocks));
    for (const double unit : {1.0, 1e-20, 1e20}) {
      const std::vector<double> u = problem->solve(std::vector{unit, 3 * unit});
      for (std::size_t node = 0; node < u.size(); ++node) {
        const double x = problem->coordinates()(node, 0);
        EXPECT_NEAR(u[node], x < 0.5 ? 1 - 1.5 * x : 0.5 * (1 - x), 1e-11);
      }
    }
  }
}

TEST_P(EveryMethod, AgreesWithCholeskyOnRandomProblems) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::size_t> blocks(2 + seed % 2);
    const std::size_t cells = 1 + random() % (blocks.size() == 2 ? 24 : 7);
    for (std::size_t& count : blocks) count = 1 + random() % std::min<std::size_t>(cells, 5);
    Equation equation = block_equation(cells, blocks);
    for (double& load : equation.forcings[0].load)
      load = std::normal_distribution(0.0, 1e-4)(random);

    const auto problem = make(equation);
    const auto coefficients = random_coefficients(regions_of(equation), random);
    const auto plain = make_blocks(equation, {.method = Method::cholesky});
    EXPECT_THAT(problem->solve(coefficients),
                Pointwise(DoubleNear(1e-10), plain->solve(coefficients)))
        << "seed " << seed;
  }
}

void expect_no_memory(Method method) {
  const auto fresh = make_blocks(block_equation(70, {3, 2}), {.method = method});
  const auto used = make_blocks(block_equation(70, {3, 2}), {.method = method});
  for (unsigned seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    used->solve(random_coefficients(6, random));
  }
  const std::vector coefficients{0.3, 0.002, 1.0, 0.05, 0.7, 0.01};
  EXPECT_EQ(used->solve(coefficients), fresh->solve(coefficients));
}

TEST_P(EveryMethod, EarlierSolvesChangeNoBit) { expect_no_memory(GetParam()); }

TEST(Diffusion, EarlierSolvesChangeNoBitUnderPetscOptions) {
  for (const char* options : {"-pc_type gamg", "-pc_type icc -ksp_initial_guess_nonzero"}) {
    const Session session(options);
    expect_no_memory(Method::automatic);
  }
}

/// Moves the inner nodes, so that no cell has a right angle.
void distort(Mesh& mesh) {
  for (std::size_t node = 0; node < mesh.coordinates.rows(); ++node) {
    const std::span<double> x = mesh.coordinates.row(node);
    double bump = 0.08;
    for (const double coordinate : x) bump *= std::sin(pi * coordinate);
    x[0] += bump;
    x[1] -= bump / 2;
  }
}

/// The largest nodal error for u = Π sin(π x_i), with D = 2.
double manufactured_error(std::size_t cells, std::size_t dimension) {
  Equation equation = block_equation(cells, std::vector<std::size_t>(dimension, 1));
  distort(equation.mesh);
  const Mesh& mesh = equation.mesh;
  for (const std::string& side : mesh::box_sides(dimension)) {
    for (const int node : mesh.boundaries.members.at(side)) equation.forcings[0].fixed[node] = 0;
  }
  const auto product_of_sines = [](const Matrix<double>& points) {
    std::vector<double> values(points.rows(), 1.0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const double x : points.row(i)) values[i] *= std::sin(pi * x);
    }
    return values;
  };
  const std::vector<double> exact = product_of_sines(mesh.coordinates);
  for (int cell = 0; const double u : product_of_sines(centroids(mesh))) {
    equation.forcings[0].add_source(mesh, std::array{cell++},
                                    2 * static_cast<double>(dimension) * pi * pi * u);
  }
  const std::vector<double> u = make_blocks(equation)->solve(std::vector{2.0});
  double error = 0;
  for (std::size_t i = 0; i < u.size(); ++i) error = std::max(error, std::abs(u[i] - exact[i]));
  return error;
}

TEST(Diffusion, AManufacturedSolutionConvergesAtSecondOrder) {
  const Session session;
  for (const auto& [dimension, cells] :
       {std::pair<std::size_t, std::size_t>{2, 16}, {2, 32}, {2, 64}, {3, 12}}) {
    const double order =
        std::log2(manufactured_error(cells, dimension) / manufactured_error(2 * cells, dimension));
    std::cout << dimension << "D, " << cells << " to " << 2 * cells << " cells: order " << order
              << '\n';
    EXPECT_NEAR(order, 2, 0.1);
  }
}

TEST(Diffusion, ALinearSolutionIsExactOnADistortedMesh) {
  const Session session;
  for (const std::size_t dimension : {2, 3}) {
    Equation equation = block_equation(5, std::vector<std::size_t>(dimension, 1));
    distort(equation.mesh);
    const std::vector<double> u = make_blocks(equation)->solve(std::vector{0.4});
    for (std::size_t node = 0; node < u.size(); ++node) {
      EXPECT_NEAR(u[node], 1 - equation.mesh.coordinates(node, 0), 1e-13);
    }
  }
}

std::vector<double> solve_with(const std::string& options) {
  const Session session(options);
  return make_blocks(block_equation(21, {2, 2}))->solve(std::vector{1.0, 0.01, 0.1, 0.5});
}

TEST(Diffusion, PetscOptionsOverrideTheSolver) {
  const std::vector<double> direct = solve_with("");
  for (const char* options : {"-pc_type jacobi", "-ksp_type gmres -pc_type gamg", "-pc_type lu"}) {
    const std::vector<double> u = solve_with(options);
    EXPECT_NE(u, direct) << options;
    EXPECT_THAT(u, Pointwise(DoubleNear(1e-9), direct)) << options;
  }
}

TEST(Diffusion, ASolveThatDoesNotConvergeThrows) {
  EXPECT_THAT([] { solve_with("-pc_type none -ksp_max_it 3"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("DIVERGED_ITS")));
  EXPECT_THAT([] { solve_with("-pc_type jacobi -ksp_type preonly"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("residual")));
}

TEST(Diffusion, AnUnknownSolverIsBadInput) {
  for (const std::string option : {"-pc_type", "-pc_factor_mat_solver_type"}) {
    EXPECT_THAT(testing::refusal_of([&] { solve_with(option + " nonesuch"); }),
                HasSubstr("nonesuch"));
  }
}

TEST(Diffusion, OptionsThatOnlyPrintAreNotEffective) {
  EXPECT_EQ(effective_options("-log_view :log.txt  -pc_factor_shift_amount -1 -ksp_monitor"),
            "-pc_factor_shift_amount -1");
}

// By symmetry, u is one half at the centre of the conductor.
TEST_P(EveryMethod, AnExtremeContrastGivesTheRightAnswerOrNone) {
  const auto problem = make(block_equation(30, {3, 3}));
  for (int exponent = 4; exponent <= 30; ++exponent) {
    std::vector<double> coefficients(9, std::pow(10.0, -exponent));
    coefficients[4] = 1;
    try {
      EXPECT_NEAR(problem->solve(coefficients)[15 * 31 + 15], 0.5, 1e-4) << exponent;
    } catch (const std::runtime_error& error) {
      EXPECT_GT(exponent, 7) << error.what();
    }
  }
}

TEST(Diffusion, RefusesCoefficientsThatAreNotPositive) {
  const auto problem = make_blocks(block_equation(2, {2, 1}));
  EXPECT_THAT(testing::refusal_of([&] { problem->check(std::vector{1.0, 0.0}); }), HasSubstr("D2"));
  EXPECT_THROW(problem->check(std::vector{std::nan(""), 1.0}), InputError);
}

}  // namespace
}  // namespace ensgen::fem
