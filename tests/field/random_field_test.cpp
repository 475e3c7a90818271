#include "field/random_field.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "algebra/dense.hpp"
#include "sampling/design.hpp"
#include "support/random.hpp"

namespace ensgen::fields {
namespace {

using testing::largest_difference;

/// The largest gap between the modes' covariance and a kernel of the distance in some norm.
double covariance_error(const RandomField& field, std::size_t dimension, double norm,
                        const std::function<double(double)>& kernel) {
  const Matrix<double> points =
      unit_points(sampling::Design::latin_hypercube, Seed(1), dimension, 0, 16);
  Matrix<double> expected(points.rows(), points.rows());
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t j = 0; j < points.rows(); ++j) {
      double sum = 0;
      for (std::size_t a = 0; a < dimension; ++a) {
        sum += std::pow(std::abs(points(i, a) - points(j, a)), norm);
      }
      expected(i, j) = field.variance * kernel(std::pow(sum, 1 / norm) / field.length);
    }
  }
  return largest_difference(algebra::gram(karhunen_loeve(field, points)), expected);
}

TEST(RandomField, ExponentialModesAddUpToTheCovariance) {
  const auto kernel = [](double r) { return std::exp(-r); };
  EXPECT_LT(covariance_error({.variance = 2, .length = 0.5, .terms = 4000}, 2, 1, kernel), 0.02);
  EXPECT_LT(covariance_error({.length = 3, .terms = 4000}, 3, 1, kernel), 0.01);
}

TEST(RandomField, MaternModesAddUpToTheClosedForms) {
  const auto three_halves = [](double r) {
    return (1 + std::numbers::sqrt3 * r) * std::exp(-std::numbers::sqrt3 * r);
  };
  const auto five_halves = [](double r) {
    return (1 + std::sqrt(5) * r + 5 * r * r / 3) * std::exp(-std::sqrt(5) * r);
  };
  EXPECT_LT(covariance_error({.length = 0.7, .smoothness = 1.5}, 2, 2, three_halves), 3e-3);
  EXPECT_LT(covariance_error({.length = 2, .smoothness = 2.5}, 3, 2, five_halves), 3e-4);
}

TEST(RandomField, ModesAreOrthogonalAndComeInFallingOrder) {
  const Matrix<double> points = unit_points(sampling::Design::sobol, Seed(2), 2, 0, 1U << 14U);
  for (const RandomField& field : {RandomField{.terms = 20}, {.smoothness = 1, .terms = 20}}) {
    const Matrix<double> modes = karhunen_loeve(field, points);
    const Matrix<double> products = algebra::gram(algebra::transposed(modes));
    for (std::size_t i = 1; i < field.terms; ++i) {
      EXPECT_LT(products(i, i), 1.01 * products(i - 1, i - 1));
      for (std::size_t j = 0; j < i; ++j) {
        EXPECT_LT(std::abs(products(i, j)), 0.01 * std::sqrt(products(i, i) * products(j, j)));
      }
    }
  }
}

TEST(RandomField, MaternModesDoNotHingeOnRounding) {
  for (const std::size_t dimension : {2, 3}) {
    const Matrix<double> points = unit_points(sampling::Design::sobol, Seed(2), dimension, 0, 8);
    const auto modes = [&](double length) {
      return karhunen_loeve({.length = length, .smoothness = 1.5, .terms = 30}, points);
    };
    EXPECT_LT(largest_difference(modes(0.3), modes(0.3 + 1e-15)), 1e-6);
  }
}

}  // namespace
}  // namespace ensgen::fields
