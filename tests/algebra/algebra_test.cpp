#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "algebra/cholesky.hpp"
#include "algebra/covariance.hpp"
#include "algebra/distance.hpp"
#include "algebra/minimise.hpp"
#include "algebra/subspace.hpp"
#include "support/random.hpp"

namespace ensgen::algebra {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::largest_difference;
using ::testing::Pointwise;
using testing::random_matrix;

TEST(Dense, ProductsOfAnyShapeAndLayoutMatchThePlainSums) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Matrix<double> a = random_matrix(seed % 5, seed % 4, seed);
    const Matrix<double> b = random_matrix(seed % 4, seed % 3, seed + 100);
    Matrix<double> expected(a.rows(), b.columns());
    for (std::size_t i = 0; i < a.rows(); ++i) {
      for (std::size_t j = 0; j < b.columns(); ++j) expected(i, j) = dot(a.row(i), b.column(j));
    }
    const Matrix<double> a_flipped = copy_of(transposed(a));
    const Matrix<double> b_flipped = copy_of(transposed(b));
    EXPECT_LT(largest_difference(product(a, b), expected), 1e-14);
    EXPECT_LT(largest_difference(product(transposed(a_flipped), transposed(b_flipped)), expected),
              1e-14);
    EXPECT_LT(largest_difference(gram(a), product(a, a_flipped)), 1e-14);
    EXPECT_LT(largest_difference(gram(transposed(a)), product(a_flipped, a)), 1e-14);
  }
}

TEST(Dense, ASmallSymmetricMatrixByHand) {
  const Matrix<double> s(2, 2, {2, 1, 1, 2});
  EXPECT_THAT(quadratic_forms({2, 2, {1, 2, 1, -1}}, s), ElementsAre(14, 2));
  const Inverse inverse = invert(s).value_or(Inverse{});
  EXPECT_LT(largest_difference(inverse.matrix, {2, 2, {2. / 3, -1. / 3, -1. / 3, 2. / 3}}), 1e-15);
  EXPECT_NEAR(inverse.log_determinant, std::log(3), 1e-15);
  EXPECT_FALSE(invert({2, 2, {1, 2, 2, 1}}));

  const Spectrum top = largest_eigenpairs(s, 1);
  EXPECT_THAT(top.values, ElementsAre(DoubleNear(3, 1e-14)));
  EXPECT_NEAR(top.vectors(0, 0) * top.vectors(0, 1), 0.5, 1e-14);
  EXPECT_THAT(singular_rows(s).values, Pointwise(DoubleNear(1e-14), {3, 1}));
}

TEST(Cholesky, AgreesWithLapackAtEverySize) {
  Cholesky factor;
  for (const std::size_t size : {50, 1, 2, 7, 8, 23, 24, 25, 73}) {
    Matrix<double> a = gram(random_matrix(size, 2 * size + 1, 1));
    const Matrix<double> b = random_matrix(size, 1 + size * 7 % 31, 2);
    const Matrix<double> expected = product(invert(a).value_or(Inverse{}).matrix, b);
    ASSERT_TRUE(factor.factorise(a));
    EXPECT_THAT(factor.solve(b.column(0)), Pointwise(DoubleNear(1e-12), expected.column(0)));
    EXPECT_LT(largest_difference(factor.inverse_form(b), product(transposed(b), expected)), 1e-12);
    a(size / 2, size / 2) = 0;
    EXPECT_FALSE(factor.factorise(a));
  }
}

TEST(Subspace, TheSpanHoldsEveryPointAndKeepsConstantEntriesExact) {
  for (const std::size_t count : {1, 2, 7, 30}) {
    Matrix<double> points = product(random_matrix(count, 3, 1), random_matrix(3, 12, 2));
    for (std::size_t i = 0; i < count; ++i) points(i, 0) = 0.1;
    const auto [subspace, coordinates] = span_of(points);
    EXPECT_LT(largest_difference(subspace.lift(coordinates), points), 1e-13);
    EXPECT_EQ(subspace.lift(random_matrix(1, subspace.rank(), 3))(0, 0), 0.1);
  }
}

TEST(Subspace, PrincipalComponentsStopAtNoiseAtTheLimitOrAtTheDistance) {
  // Four points, which spread by 2 along x and by 1 along y.
  const Matrix<double> points(4, 3, {2, 1, 5, 2, -1, 5, -2, 1, 5, -2, -1, 5});
  const auto [subspace, scores] = principal_components(points, 10);
  EXPECT_LT(largest_difference(subspace.vectors, {3, 3, {1, 0, 0, 0, 1, 0, 0, 0, 5}}), 1e-14);
  EXPECT_LT(largest_difference(subspace.lift(scores), points), 1e-14);
  EXPECT_EQ(principal_components(points, 1).subspace.rank(), 1);
  EXPECT_EQ(principal_components(points, 10, 0.99).subspace.rank(), 2);
  EXPECT_EQ(principal_components(points, 10, 1.01).subspace.rank(), 1);
  EXPECT_EQ(principal_components(points, 10, 1.01, 3).subspace.rank(), 2);
  EXPECT_EQ(principal_components({2, 2, {3, 4, 3, 4}}, 10).subspace.rank(), 0);
}

TEST(Covariance, MergingPartsGivesTheWhole) {
  const Matrix<double> rows = random_matrix(20, 4, 1);
  Covariance merged;
  merged.merge(Covariance(copy_of(rows_of(rows, 0, 7))));
  merged.merge(Covariance(Covariance(copy_of(rows_of(rows, 7, 13))).save()));
  EXPECT_LT(largest_difference(merged.matrix(), Covariance(rows).matrix()), 1e-14);
  EXPECT_THAT(merged.mean(), Pointwise(DoubleNear(1e-14), Covariance(rows).mean()));
  EXPECT_EQ(Covariance(Matrix<double>(2, 2, {0, 1, 2, 5})).matrix(),
            Matrix<double>(2, 2, {1, 2, 2, 4}));
}

TEST(EnergyDistance, BetweenShiftedNormalLawsItHasItsClosedForm) {
  for (const double shift : {0.0, 2.0}) {
    EnergyDistance distance(random_matrix(2000, 1, 1));
    for (unsigned seed = 2; seed < 40; ++seed) {
      Matrix<double> block = random_matrix(100, 1, seed);
      for (double& value : block.values()) value += shift;
      distance.add(block);
    }
    const std::vector<double> terms = distance.by_point();
    const double across =
        2 * std::exp(-shift * shift / 4) * std::numbers::inv_sqrtpi + shift * std::erf(shift / 2);
    EXPECT_NEAR(std::reduce(terms.begin(), terms.end()) / 2000,
                2 * across - 4 * std::numbers::inv_sqrtpi, 0.003 + 0.04 * shift);
  }
}

TEST(Minimise, FindsTheFloorOfRosenbrocksValleyPastAnUndefinedRegion) {
  const Objective rosenbrock = [](std::span<const double> p, std::span<double> gradient) {
    const double bend = p[1] - p[0] * p[0];
    gradient[0] = -400 * bend * p[0] - 2 * (1 - p[0]);
    gradient[1] = 200 * bend;
    return p[1] > 1.2 ? NAN : 100 * bend * bend + std::pow(1 - p[0], 2);
  };
  std::vector point{-0.9, 0.5};
  const std::vector<double> values = minimise(rosenbrock, point, 200, [](double) {});
  EXPECT_THAT(point, Pointwise(DoubleNear(1e-6), {1, 1}));
  EXPECT_TRUE(std::ranges::is_sorted(values, std::greater()));
}

}  // namespace
}  // namespace ensgen::algebra
