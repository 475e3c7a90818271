#include "transport/w1.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <numbers>
#include <numeric>

#include <boost/algorithm/string.hpp>

#include "core/format.hpp"
#include "store/grid_reader.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "transport/fourier_energy.hpp"

namespace ensgen::transport {
namespace {

using std::numbers::pi;
using testing::random_matrix;

Matrix<double> stored(const std::string& name) {
  const auto grid = [&](const char* which) {
    return store::read_grid_file(
        testing::source_file(formatted("tests/data/w1/{}_{}.csv", name, which)));
  };
  return difference(grid("a"), "a", grid("b"), "b");
}

Distance solved(const Matrix<double>& f, const Options& options) {
  const Distance found = make_solver(f.rows(), f.columns(), options)->solve(f);
  EXPECT_TRUE(found.converged);
  return found;
}

Bounds bounds_of(const Matrix<double>& f, const Options& options) {
  return solved(f, options).bounds.value_or(Bounds{NAN, NAN});
}

/// Smooth to rough, and dense to a few points.
Matrix<double> random_masses(std::size_t rows, std::size_t columns, unsigned seed) {
  Matrix<double> masses = random_matrix(rows, columns, seed);
  for (double& mass : masses.values()) {
    mass = seed % 3 == 0 ? std::max(0.0, mass - 1.5) : std::exp(mass * (seed % 3));
  }
  masses.values()[seed % masses.values().size()] += 0.1;
  return masses;
}

double dot(const Matrix<double>& a, const Matrix<double>& b) {
  return std::inner_product(a.values().begin(), a.values().end(), b.values().begin(), 0.0);
}

void expect_row_of_reference(const std::vector<std::string>& cells) {
  const Matrix<double> f = stored(cells[0]);
  const bool periodic = cells[1] == "1";
  for (const double tolerance : {1e-2, 1e-3, 1e-4, 1e-7}) {
    const auto [lower, upper] = bounds_of(f, {.periodic = periodic, .tolerance = tolerance});
    EXPECT_LE(upper - lower, tolerance * upper);
    EXPECT_LE(lower, std::stod(cells[8]) * (1 + 1e-8));
    EXPECT_GE(upper, std::stod(cells[8]) * (1 - 1e-8));
  }
  const Bounds usual = bounds_of(f, {.periodic = periodic});
  for (const std::size_t column : {4, 5}) {  // The closed form, and POT's point masses.
    if (cells[column].empty()) continue;
    for (const double bound : {usual.lower, usual.upper}) {
      EXPECT_NEAR(bound / std::stod(cells[column]), 1, std::stod(cells[column + 2]));
    }
  }
}

TEST(Grid, MeetsEveryReferenceTolerance) {
  std::ifstream table(testing::source_file("tests/data/w1/expected.csv"));
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (std::vector<std::string> cells; std::getline(table, line); ++rows) {
    SCOPED_TRACE(line);
    expect_row_of_reference(boost::split(cells, line, [](char c) { return c == ','; }));
  }
  EXPECT_EQ(rows, 11);
}

struct Shape {
  std::size_t rows;
  std::size_t columns;
  bool periodic;
};

class AnyShape : public ::testing::TestWithParam<Shape> {
 protected:
  static Matrix<double> gap(unsigned a, unsigned b) {
    const auto [rows, columns, periodic] = GetParam();
    return difference(random_masses(rows, columns, a), "a", random_masses(rows, columns, b), "b");
  }
  static Options at(double tolerance) {
    return {.periodic = GetParam().periodic, .tolerance = tolerance};
  }
  static std::unique_ptr<Solver> solver_at(double tolerance) {
    return make_solver(GetParam().rows, GetParam().columns, at(tolerance));
  }
};

INSTANTIATE_TEST_SUITE_P(Grid, AnyShape,
                         ::testing::Values(Shape{1, 9, false}, Shape{8, 1, true},
                                           Shape{2, 2, false}, Shape{2, 3, true},
                                           Shape{13, 8, false}, Shape{5, 16, false},
                                           Shape{9, 12, true}, Shape{3, 101, false},
                                           Shape{35, 37, false}, Shape{33, 40, true},
                                           Shape{64, 66, false}, Shape{66, 64, true}));

TEST_P(AnyShape, ItIsAMetricWithinItsGap) {
  for (unsigned seed = 0; seed < 9; seed += 2) {
    const Bounds ab = bounds_of(gap(seed, seed + 1), at(1e-3));
    const Bounds ba = bounds_of(gap(seed + 1, seed), at(1e-3));
    const Bounds bc = bounds_of(gap(seed + 1, seed + 20), at(1e-3));
    const Bounds ac = bounds_of(gap(seed, seed + 20), at(1e-3));
    EXPECT_GT(ab.lower, 0);
    EXPECT_LE(std::max(ab.lower, ba.lower), std::min(ab.upper, ba.upper) * (1 + 1e-12));
    EXPECT_LE(ac.lower, (ab.upper + bc.upper) * (1 + 1e-12));
  }
}

TEST_P(AnyShape, LooseBoundsHoldATightSolveOfTheTransposedGrid) {
  const Matrix<double> f = gap(1, 3);
  Matrix<double> flipped(f.columns(), f.rows());
  for (std::size_t j = 0; j < f.columns(); ++j) flipped.set_row(j, f.column(j));
  const Bounds tight = bounds_of(flipped, at(1e-7));
  for (const double tolerance : {0.3, 1e-3, 1e-4, 1e-5}) {
    const Bounds loose = bounds_of(f, at(tolerance));
    EXPECT_LE(loose.lower, tight.upper * (1 + 1e-12));
    EXPECT_GE(loose.upper, tight.lower * (1 - 1e-12));
  }
}

TEST_P(AnyShape, EqualMassesGiveZeroWithAZeroGradient) {
  const auto solver = solver_at(1e-4);
  solver->solve(gap(1, 2));
  const Distance found = solver->solve(gap(4, 4));
  EXPECT_TRUE(found.converged);
  EXPECT_EQ(found.value, 0);
  EXPECT_EQ(solver->potential(), Matrix<double>(GetParam().rows, GetParam().columns));
}

TEST_P(AnyShape, ThePotentialGivesTheLowerBoundAndTheDensityTheUpper) {
  const auto solver = solver_at(1e-3);
  const Matrix<double> f = gap(1, 2);
  const Bounds bounds = solver->solve(f).bounds.value_or(Bounds{});
  EXPECT_NEAR(dot(f, solver->potential()), bounds.lower, 1e-12);
  const Matrix<double> density = solver->flow().density;
  const std::span<const double> mu = density.values();
  EXPECT_NEAR(std::reduce(mu.begin(), mu.end()) / static_cast<double>(mu.size()), bounds.upper,
              1e-12);
}

TEST_P(AnyShape, ItScalesWithFAndForgetsEarlierSolves) {
  const auto solver = solver_at(1e-3);
  const double first = solver->solve(gap(1, 2)).value;
  Matrix<double> tiny = gap(1, 2);
  for (double& value : tiny.values()) value *= 0x1p-600;
  solver->solve(gap(3, 4));
  EXPECT_EQ(solver->solve(tiny).value * 0x1p600, first);
}

TEST_P(AnyShape, AWarmStartSavesIterationsAndAWrongOneDoesNoHarm) {
  const auto solver = solver_at(1e-3);
  Matrix<double> f = gap(1, 2);
  solver->solve(f);
  const WarmStart start = solver->warm_start();
  const Matrix<double> noise = random_matrix(f.rows(), f.columns(), 9);
  for (std::size_t i = 0; i < f.values().size(); ++i) f.values()[i] *= 1 + noise.values()[i] / 1000;
  const Distance cold = solver->solve(f);
  const Distance warm = solver->solve(f, start);
  EXPECT_LE(warm.iterations, cold.iterations);
  EXPECT_NEAR(warm.value / cold.value, 1, 1e-3);
  EXPECT_NEAR(solver->solve(gap(6, 7), start).value / solver->solve(gap(6, 7)).value, 1, 1e-3);
}

TEST(Grid, TheFluxCarriesAToB) {
  for (const Method method : {Method::grid, Method::fourier}) {
    const Matrix<double> f = stored("bump_diagonal");
    const auto solver = make_solver(22, 22, {.method = method, .modes = 14});
    solver->solve(f);
    const Flow flow = solver->flow();
    double moved_x = 0;
    double moved_y = 0;
    for (std::size_t j = 0; j < 22; ++j) {
      for (std::size_t i = 0; i < 22; ++i) {
        moved_x += flow.flux_x(j, i) / 484 + f(j, i) * static_cast<double>(i) / 22;
        moved_y += flow.flux_y(j, i) / 484 + f(j, i) * static_cast<double>(j) / 22;
      }
    }
    EXPECT_NEAR(std::hypot(moved_x, moved_y), 0, 1e-3);
  }
}

TEST(Grid, ACheckerboardThatCoarseGridsCannotSeeIsSolved) {
  Matrix<double> f(64, 64);
  for (std::size_t cell = 0; cell < 4096; ++cell) {
    f.values()[cell] = (cell + cell / 64) % 2 == 0 ? 1 : -1;
  }
  const auto [lower, upper] = bounds_of(f, {.periodic = true, .tolerance = 1e-3});
  const double exact = 4096 / (2 * std::hypot(64, 64));  // Every patch is pure twist.
  EXPECT_TRUE(lower <= exact * (1 + 1e-12) && exact <= upper * (1 + 1e-12));
}

TEST(Grid, SplittingGoesOnWhereSinglePrecisionStalls) {
  constexpr std::size_t side = 196;
  const auto bump = [](double x, double y) {
    Matrix<double> masses(side, side);
    for (std::size_t j = 0; j < side; ++j) {
      for (std::size_t i = 0; i < side; ++i)
        masses(j, i) = std::exp(-std::pow(std::hypot(to_real(i) - x, to_real(j) - y) / 18, 2));
    }
    return masses;
  };
  const Distance found = solved(difference(bump(70, 60), "a", bump(130, 140), "b"), {});
  EXPECT_NEAR(found.value, 100.0 / side, 2e-4);
  EXPECT_LT(found.iterations, 4000);
}

TEST(Grid, AToleranceBelowRoundingFailsWithBoundsThatStillHold) {
  const Distance found = make_solver(22, 22, {.tolerance = 1e-17})->solve(stored("eight_points"));
  const auto [lower, upper] = found.bounds.value_or(Bounds{});
  EXPECT_FALSE(found.converged);
  EXPECT_NEAR(lower, 0.255282698, 1e-8);
  EXPECT_NEAR(upper, 0.255282698, 1e-8);
}

TEST(Fourier, TheSineHasItsClosedFormsOnTheIntervalAndTheCircle) {
  for (const bool periodic : {false, true}) {
    const Matrix<double> f = stored(periodic ? "sine_circle" : "sine_interval");
    const auto solver = make_solver(1, 64, {.method = Method::fourier, .periodic = periodic});
    const double exact = periodic ? 1 / (pi * pi) : 1 / (2 * pi);
    EXPECT_NEAR(solver->solve(f).value / exact, 1, periodic ? 1e-3 : 1e-4);
    const Matrix<double> density = solver->flow().density;
    double error = 0;
    for (std::size_t i = 0; i < 64; ++i) {
      const double wave = std::cos(2 * pi * (static_cast<double>(i) + 0.5) / 64);
      error += std::abs(density(0, i) - (periodic ? std::abs(wave) : 1 - wave) / (2 * pi)) / 64;
    }
    EXPECT_LT(error / exact, 0.01);
  }
}

TEST(Fourier, ShiftedBumpsAreWithinOnePercent) {
  const Options walls{.method = Method::fourier};
  EXPECT_NEAR(solved(stored("bump_axis"), walls).value, 0.3, 0.003);
  EXPECT_NEAR(solved(stored("bump_diagonal"), walls).value, 0.3, 0.003);
  EXPECT_NEAR(solved(stored("bump_torus"), {.method = Method::fourier, .periodic = true}).value,
              0.25, 0.0025);
}

TEST(Fourier, TheErrorFallsAsTheModesGrow) {
  for (const auto& [name, exact] : {std::pair{"sine_interval", 1 / (2 * pi)}, {"bump_axis", 0.3}}) {
    double before = 1;
    for (const std::size_t modes : {4, 8, 16, 32}) {
      const Options options{.method = Method::fourier, .modes = modes};
      const double error = std::abs(solved(stored(name), options).value - exact);
      EXPECT_LT(error, before) << name << ' ' << modes;
      before = error;
    }
  }
}

TEST(Fourier, TheGradientAndHessianMatchFiniteDifferences) {
  for (const auto [rows, columns, periodic] :
       {Shape{1, 12, false}, {9, 1, true}, {7, 9, false}, {8, 11, true}}) {
    FourierEnergy energy(rows, columns, periodic, periodic ? 3 : 5);
    energy.pose(random_matrix(rows, columns, 1));
    std::vector<double> c = random_matrix(energy.unknowns(), 1, 2).column(0);
    c[0] = 9;
    const auto at = [&](std::size_t i, double step) {
      std::vector<double> moved = c;
      moved[i] += step;
      for (double& value : moved) value /= 10;
      return energy.at(moved).value_or(FourierEnergy::Point{});
    };
    const FourierEnergy::Point centre = at(0, 0);
    for (std::size_t i = 0; i < c.size(); ++i) {
      const FourierEnergy::Point up = at(i, 1e-5);
      const FourierEnergy::Point down = at(i, -1e-5);
      EXPECT_NEAR(centre.gradient[i], (up.value - down.value) / 2e-6, 1e-6);
      for (std::size_t j = 0; j < c.size(); ++j) {
        EXPECT_NEAR(centre.hessian(i, j), (up.gradient[j] - down.gradient[j]) / 2e-6, 1e-5);
      }
    }
  }
}

}  // namespace
}  // namespace ensgen::transport
