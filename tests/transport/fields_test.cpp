#include "transport/fields.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "support/random.hpp"

namespace ensgen::transport {
namespace {

using testing::random_matrix;
using Values = std::vector<double>;

const Options precise{.tolerance = 1e-7};

TEST(Fields, NegativeValuesAreCutUnlessTheReferenceHasSome) {
  const Values left{1, 0, 1, 0};
  EXPECT_NEAR(between_fields(Values{0, 3, 0, 3}, left, 2, precise).value, 0.5, 1e-7);
  EXPECT_NEAR(between_fields(Values{-1, 3, -2, 3}, left, 2, precise).value, 0.5, 1e-7);
  EXPECT_NEAR(between_fields(Values{-4, -4, -4, -4}, Values{-3, -5, -3, -5}, 2, precise).value,
              0.25, 1e-7);
  EXPECT_EQ(between_fields(Values(4), Values(4), 2, precise).value, 0);
  EXPECT_TRUE(std::isnan(between_fields(Values(4), left, 2, precise).value));
  EXPECT_TRUE(std::isnan(between_fields(Values{1, NAN, 1, 1}, left, 2, precise).value));
}

TEST(Fields, ACubeIsSummedAlongZ) {
  EXPECT_NEAR(
      between_fields(Values{0, 1, 0, 1, 0, 0, 0, 0}, Values{0, 0, 0, 0, 1, 0, 1, 0}, 2, precise)
          .value,
      0.5, 1e-7);
}

TEST(Samples, AShiftIsItsOwnDistance) {
  for (const Method method : {Method::grid, Method::fourier}) {
    Matrix<double> reference = random_matrix(4000, 2, 1);
    Matrix<double> shifted = reference;
    for (std::size_t i = 0; i < reference.rows(); ++i) {
      reference(i, 1) = 1000 + 50 * reference(i, 1);
      shifted.set_row(i, Values{reference(i, 0) + 0.3, reference(i, 1) - 20});
    }
    EXPECT_NEAR(between_samples(shifted, reference, {.method = method}).value, 0.5, 0.02);
    const Distance one = between_samples({4000, 1, shifted.column(1)},
                                         {4000, 1, reference.column(1)}, {.method = method});
    EXPECT_TRUE(one.converged);
    EXPECT_NEAR(one.value, 20, method == Method::grid ? 1e-9 : 0.2);
  }
}

TEST(TransportLoss, ItIsTheDistanceOfTheShapesPlusTheHiddenMass) {
  const Loss loss = transport_loss(2, 0.1, 0.25, 1e-7);
  Values gradient(4);
  const Values target{1, 0, 1, 0};
  EXPECT_NEAR(loss(Values{0, 1, 0, 1}, target, gradient), 0.5 * 0.5 / 0.1, 1e-6);
  EXPECT_NEAR(loss(Values{3, 0, 3, 0}, target, gradient), 0.25 * 1 / 0.1, 1e-6);
  EXPECT_EQ(loss(target, target, gradient), 0);
  EXPECT_THAT(gradient, ::testing::Each(0));
}

TEST(TransportLoss, ItsGradientMatchesFiniteDifferencesOnSignedFields) {
  for (const std::size_t nodes : {25, 125}) {
    const Loss loss = transport_loss(5, 2, 0.3, 1e-8);
    const Matrix<double> rows = random_matrix(3, nodes, 4);
    Values gradient(nodes);
    const auto along = [&](double step) {
      Values moved(nodes);
      for (std::size_t i = 0; i < nodes; ++i) moved[i] = rows(0, i) + step * rows(2, i);
      return loss(moved, rows.row(1), gradient);
    };
    const double slope = (along(1e-3) - along(-1e-3)) / 2e-3;
    along(0);
    EXPECT_NEAR(std::inner_product(gradient.begin(), gradient.end(), rows.row(2).begin(), 0.0),
                slope, 1e-2 * std::abs(slope));
  }
}

}  // namespace
}  // namespace ensgen::transport
