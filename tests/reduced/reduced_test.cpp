#include <gmock/gmock.h>

#include "algebra/subspace.hpp"
#include "reduced/evidence.hpp"
#include "reduced/gaussian_process.hpp"
#include "reduced/minimal_residual.hpp"
#include "reduced/pencil.hpp"
#include "reduced/polynomial_chaos.hpp"
#include "reduced/restricted_operator.hpp"
#include "support/random.hpp"

namespace ensgen::reduced {
namespace {

using algebra::product;
using algebra::transposed;
using testing::largest_difference;
using testing::random_matrix;

void no_tick(double /*fraction*/) {}

/// Σ exp(p_t) K_t u = load, with random dense terms.
class Dense final : public LinearOperator {
 public:
  Dense(std::size_t size, std::size_t count) : load_(random_matrix(1, size, 99)) {
    for (unsigned t = 0; t < count; ++t) {
      terms_.push_back(algebra::gram(random_matrix(size, 2 * size, t)));
    }
  }

  std::size_t terms() const override { return terms_.size(); }

  Matrix<double> weights(const Matrix<double>& parameters) const override {
    Matrix<double> result = parameters;
    for (double& value : result.values()) value = std::exp(value);
    return result;
  }

  std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) override {
    for (std::size_t t = 0; t < terms(); ++t) {
      receive(t, product(product(vectors, terms_[t]), transposed(vectors)));
    }
    return algebra::times(vectors, load_.values());
  }

  /// By LAPACK.
  Matrix<double> solve(const Matrix<double>& parameters) const {
    Matrix<double> solutions(parameters.rows(), load_.columns());
    for (std::size_t i = 0; i < solutions.rows(); ++i) {
      Matrix<double> sum(load_.columns(), load_.columns());
      for (std::size_t t = 0; t < terms(); ++t) {
        for (std::size_t e = 0; e < sum.values().size(); ++e) {
          sum.values()[e] += std::exp(parameters(i, t)) * terms_[t].values()[e];
        }
      }
      const algebra::Inverse inverse = algebra::invert(sum).value_or(algebra::Inverse{});
      solutions.set_row(i, algebra::times(inverse.matrix, load_.values()));
    }
    return solutions;
  }

 private:
  std::vector<Matrix<double>> terms_;
  Matrix<double> load_;
};

Conditions conditions_of(std::size_t inputs, const std::shared_ptr<LinearOperator>& source = {}) {
  return {.outputs = 1,
          .draw = [=](std::size_t count, Seed) { return random_matrix(count, inputs, 5); },
          .standardise = std::identity(),
          .linear_operator = [=](std::size_t) { return source; }};
}

TEST(Pencil, OnTheWholeSpaceItSolvesTheSystemAtEverySizeAndCount) {
  for (const std::size_t size : {1, 2, 3, 4, 5, 8, 23}) {
    for (const std::size_t terms : {1, 3, 200}) {
      Dense source(size, terms);
      const algebra::Subspace all = algebra::span_of(random_matrix(size + 1, size, 7)).subspace;
      const Matrix<double> parameters = random_matrix(1 + 7 * size, terms, 8);
      const Matrix<double> weights = source.weights(parameters);
      const Matrix<double> expected = source.solve(parameters);
      EXPECT_LT(largest_difference(all.lift(Pencil<double>(source, all.vectors).solve(weights)),
                                   expected),
                1e-12);
      EXPECT_LT(
          largest_difference(all.lift(Pencil<float>(source, all.vectors).solve(weights)), expected),
          1e-4);
    }
  }
}

TEST(Pencil, AVectorOfZerosGetsTheCoordinateZero) {
  Dense source(2, 1);
  const Matrix<double> vectors(4, 2, {1, 0, 0, 0, 0, 1, 0, 0});
  const Matrix<double> u = source.solve(Matrix<double>(1, 1));
  EXPECT_LT(largest_difference(Pencil<double>(source, vectors).solve({1, 1, {1}}),
                               {1, 3, {u(0, 0), 0, u(0, 1)}}),
            1e-14);
}

TEST(MinimalResidual, PredictsInASubspaceAsItDoesOutsideAndSurvivesSaving) {
  for (const std::size_t terms :
       {2, 9}) {  // The subspace projects the few terms once, and the many not.
    const auto source = std::make_shared<Dense>(40, terms);
    const Matrix<double> parameters = random_matrix(12, terms, 1);
    const Matrix<double> solutions = source->solve(parameters);
    const auto [subspace, coordinates] = algebra::span_of(solutions);
    const MinimalResidualOptions options{.tolerance = 1e-12};
    const auto plain = spec_of(options).conditional(conditions_of(terms, source));
    const Conditions in_the_subspace = conditions_of(terms, restricted_to(source, subspace));
    const auto restricted = spec_of(options).conditional(in_the_subspace);
    plain->fit({parameters, solutions}, Seed(1), no_tick);
    restricted->fit({parameters, coordinates}, Seed(1), no_tick);

    EXPECT_LT(largest_difference(plain->predict(parameters), solutions), 1e-6);
    const Matrix<double> fresh = random_matrix(30, terms, 5);
    EXPECT_LT(largest_difference(subspace.lift(restricted->predict(fresh)), plain->predict(fresh)),
              1e-6);
    const auto loaded = spec_of(options).conditional(in_the_subspace);
    loaded->load(restricted->save());
    EXPECT_EQ(loaded->sample(30, Seed(1)), restricted->predict(fresh));
  }
}

TEST(MinimalResidual, TakesDoublePrecisionOnlyForAToleranceThatNeedsIt) {
  const auto source = std::make_shared<Dense>(30, 100);
  const Matrix<double> parameters = random_matrix(60, 100, 1);
  const Matrix<double> fresh = random_matrix(30, 100, 2);
  // The last of thirty components is large, although nothing lies beyond it.
  for (const auto& [tolerance, bits] : {std::pair{1.0, 32}, {1e-12, 64}}) {
    const auto generator = spec_of(MinimalResidualOptions{.tolerance = tolerance})
                               .conditional(conditions_of(100, source));
    generator->fit({parameters, source->solve(parameters)}, Seed(1), no_tick);
    EXPECT_EQ(field<std::int64_t>(generator->save(), "bits"), bits);
    EXPECT_LT(largest_difference(generator->predict(fresh), source->solve(fresh)),
              std::min(tolerance, 1e-5));
  }
}

TEST(Kernel, TheGradientOfTheMisfitMatchesFiniteDifferences) {
  const Dataset data{random_matrix(15, 3, 1), random_matrix(15, 4, 2)};
  for (const std::size_t features : {0, 5}) {
    const Kernel kernel(3, features);
    std::vector<double> hyper = kernel.initial(Seed(3));
    hyper.back() = -2;
    std::vector<double> gradient(hyper.size());
    std::vector<double> unused(hyper.size());
    kernel.misfit(hyper, data, gradient);
    for (std::size_t i = 0; i < hyper.size(); ++i) {
      const auto shifted = [&](double step) {
        std::vector<double> moved = hyper;
        moved[i] += step;
        return kernel.misfit(moved, data, unused);
      };
      EXPECT_NEAR(gradient[i], (shifted(1e-5) - shifted(-1e-5)) / 2e-5, 1e-5) << i;
    }
  }
}

TEST(GaussianProcess, LearnsAnObliqueRidgeAndSurvivesSaving) {
  const auto ridge = [](const Matrix<double>& points) {
    Matrix<double> values(points.rows(), 2);
    for (std::size_t i = 0; i < points.rows(); ++i) {
      values.set_row(i, std::vector{std::tanh(points(i, 0) - points(i, 2)), 7.0});
    }
    return values;
  };
  const Matrix<double> points = random_matrix(60, 3, 1);
  const auto generator = spec_of(GaussianProcessOptions{}).conditional(conditions_of(3));
  generator->fit({points, ridge(points)}, Seed(1), no_tick);
  const Matrix<double> fresh = random_matrix(50, 3, 5);
  const auto by_axes = spec_of(GaussianProcessOptions{.features = 0}).conditional(conditions_of(3));
  by_axes->fit({points, ridge(points)}, Seed(1), no_tick);
  const double error = largest_difference(generator->predict(fresh), ridge(fresh));
  EXPECT_LT(error, 0.05);
  EXPECT_LT(error, largest_difference(by_axes->predict(fresh), ridge(fresh)) / 2);

  const auto loaded = spec_of(GaussianProcessOptions{}).conditional(conditions_of(3));
  loaded->load(generator->save());
  EXPECT_EQ(loaded->sample(50, Seed(1)), generator->predict(fresh));
}

TEST(PolynomialChaos, FindsASparsePolynomialFromFewerSolvesThanCandidates) {
  const auto polynomial = [](const Matrix<double>& x) {
    Matrix<double> values(x.rows(), 2);
    for (std::size_t i = 0; i < x.rows(); ++i) {
      values.set_row(i, std::vector{3 + x(i, 0) * x(i, 4) * x(i, 4), 1e3 * std::pow(x(i, 7), 3)});
    }
    return values;
  };
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Matrix<double> points = random_matrix(100, 8, 10 + seed);
    const auto generator = spec_of(PolynomialChaosOptions{}).conditional(conditions_of(8));
    generator->fit({points, polynomial(points)}, Seed(1), no_tick);
    const auto loaded = spec_of(PolynomialChaosOptions{}).conditional(conditions_of(8));
    loaded->load(generator->save());
    const Matrix<double> fresh = plus(Matrix<double>(50, 8), 0.5, random_matrix(50, 8, seed));
    EXPECT_LT(largest_difference(loaded->predict(fresh), polynomial(fresh)), 1e-7) << seed;
  }
}

}  // namespace
}  // namespace ensgen::reduced
