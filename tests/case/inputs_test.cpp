#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "case/case.hpp"
#include "core/format.hpp"
#include "sampling/randomness.hpp"
#include "statistics/moments.hpp"
#include "support/files.hpp"

namespace ensgen::cases {
namespace {

using sampling::Design;
using ::testing::HasSubstr;
using ::testing::Optional;

/// The parameters a, b, c, ... with these laws.
sampling::Inputs inputs_of(const std::vector<std::string>& laws, const std::string& more = "") {
  std::string text = more + "\n[problem]\nkind = 'command'\ncommand = 'true'\noutputs = 1\n";
  for (char name = 'a'; const std::string& law : laws) {
    text += formatted("[[parameter]]\nname = '{}'\ndistribution = {{ {} }}\n", name++, law);
  }
  const Case spec = read_case(text, "c.toml");
  EXPECT_EQ(spec.with({}).resolved, spec.resolved);
  return spec.with({}).problem.inputs;
}

statistics::Moments moments_of(const Matrix<double>& rows) {
  statistics::Moments moments(rows.columns());
  moments.add_rows(rows);
  return moments;
}

TEST(Inputs, EveryLawHasItsClosedFormMoments) {
  using std::numbers::pi;
  struct Law {
    std::string table;
    double mean;
    double variance;
  };
  for (const auto& [table, mean, variance] : std::vector<Law>{
           {"kind='uniform', min=-3, max=9", 3, 12},
           {"kind='log-uniform', min=1, max=2.718281828459045", 1.7182818, 0.2420356},
           {"kind='normal', mean=5, std=2", 5, 4},
           {"kind='truncated-normal', mean=0, std=1, min=0", std::sqrt(2 / pi), 1 - 2 / pi},
           {"kind='truncated-normal', mean=0, std=1, min=10, max=50", 10.0980932, 0.0094454},
           {"kind='log-normal', mu=0, sigma=0.5", std::exp(0.125), std::exp(0.5) - std::exp(0.25)},
           {"kind='Log_Normal', mean=7, std=2", 7, 4},
           {"kind='triangular', min=0, mode=1, max=5", 2, 21.0 / 18},
           {"kind='beta', alpha=2, beta=3, min=1, max=11", 5, 4},
           {"kind='gamma', shape=3, scale=2", 6, 12}}) {
    SCOPED_TRACE(table);
    const sampling::Inputs inputs = inputs_of({table});
    const Matrix<double> draws = inputs.draw(Design::sobol, Seed(1), 0, 16384);
    EXPECT_NEAR(moments_of(draws).mean()[0], mean, 2e-4 * mean);
    EXPECT_NEAR(moments_of(draws).standard_deviation()[0] / std::sqrt(variance), 1, 3e-3);
    EXPECT_NEAR(moments_of(inputs.standardise(draws)).mean()[0], 0, 0.01);
    EXPECT_NEAR(moments_of(inputs.standardise(draws)).standard_deviation()[0], 1, 0.02);
    for (const double p : {0.001, 0.4, 0.99}) {
      EXPECT_NEAR(inputs.laws()[0].probability(inputs.laws()[0].quantile(p)), p, 1e-9);
    }
  }
}

sampling::Inputs three_correlated() {
  const std::string unit = "kind='uniform', min=0, max=1";
  return inputs_of({unit, "kind='gamma', shape=2, scale=1", unit, unit},
                   "correlation = [{parameters=['c','a'], coefficient=0.8}, "
                   "{parameters=['c','D'], coefficient=-0.5}]");
}

TEST(Inputs, ACopulaGivesItsRankCorrelations) {
  const Matrix<double> draws = three_correlated().draw(Design::sobol, Seed(2), 0, 16384);
  for (const auto& [i, j, rho] : {std::tuple(0, 2, 0.8), {2, 3, -0.5}, {0, 3, 0.0}}) {
    double sum = 0;
    for (std::size_t row = 0; row < draws.rows(); ++row)
      sum += (draws(row, i) - 0.5) * (draws(row, j) - 0.5);
    EXPECT_NEAR(12 * sum / 16384, 6 / std::numbers::pi * std::asin(rho / 2), 2e-3);
  }
}

TEST(Inputs, SamplesAreDrawnARowAtATime) {
  const testing::Scratch scratch;
  const std::string law =
      formatted("kind='samples', file='{}'",
                scratch.write("s.csv", "Posterior\n\nC;A\n10;1\n30;3\n20;2\n40;4\n"));
  const Matrix<double> draws =
      inputs_of({law, "kind='normal', mean=0, std=1", law}).draw(Design::sobol, Seed(3), 0, 64);
  for (std::size_t row = 0; row < draws.rows(); ++row) EXPECT_EQ(draws(row, 2), 10 * draws(row, 0));
  EXPECT_NEAR(moments_of(draws).mean()[0], 2.5, 1e-12);
}

TEST(Inputs, MistakesAreNamed) {
  const std::string normal = "kind='normal', mean=0, std=1";
  const auto refusal = [](const std::vector<std::string>& laws, const std::string& more = "") {
    return testing::refusal_of([&] { inputs_of(laws, more); });
  };
  EXPECT_THAT(refusal({normal, "kind='normal', mean=0, std=-1"}),
              HasSubstr("parameter[2].distribution.std"));
  EXPECT_THAT(refusal({"kind='triangular', min=0, max=1, mode=2"}), HasSubstr("mode"));
  EXPECT_THAT(refusal({normal + ", min=0"}), HasSubstr("distribution.min` is unknown"));
  EXPECT_THAT(refusal({normal, normal, normal},
                      "correlation = [{parameters=['a','b'], coefficient=0.9}, "
                      "{parameters=['b','c'], coefficient=0.9}]"),
              HasSubstr("positive definite"));
}

TEST(Inputs, HonestDrawsAreSeldomDoubted) {
  const sampling::Inputs inputs = three_correlated();
  int doubted = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const auto design = static_cast<Design>(seed % 5 > 2 ? seed % 5 - 2 : 0);
    doubted += doubt_about(inputs.draw(design, Seed(seed), 0, 20 + seed), inputs) ? 1 : 0;
  }
  EXPECT_LE(doubted, 3);
}

sampling::Inputs unit_cube(std::size_t dimension) {
  sampling::Inputs inputs;
  for (const std::string& name : numbered("x", dimension))
    inputs.add(name, sampling::uniform(0, 1));
  return inputs;
}

Matrix<double> rounded(Matrix<double> rows, double steps) {
  for (double& value : rows.values()) value = std::round(value * steps) / steps;
  return rows;
}

TEST(Inputs, SobolPointsPassInAnyDimensionButACorrelatedDesignDoesNot) {
  for (std::size_t seed = 0; seed < 100; ++seed) {
    const sampling::Inputs inputs = unit_cube(2 + seed % 49);
    const std::size_t rows = std::array{32, 64, 70, 100, 128, 256, 300}.at(seed % 7);
    EXPECT_EQ(doubt_about(inputs.draw(Design::sobol, Seed(100 + seed), 0, rows), inputs),
              std::nullopt)
        << seed;
    sampling::Inputs joined = inputs;
    joined.correlate({0, 1}, {2, 2, {1, 0.9, 0.9, 1}});
    EXPECT_NE(doubt_about(joined.draw(Design::latin_hypercube, Seed(seed), 0, 128), inputs),
              std::nullopt)
        << seed;
  }
}

TEST(Inputs, SaltellisRowsAreDoubtedButRoundedOnesAreNot) {
  int wronged = 0;
  for (std::size_t seed = 0; seed < 200; ++seed) {
    const std::size_t size = 2 + seed % 5;
    const sampling::Inputs inputs = unit_cube(size);
    const Design design = seed % 2 == 0 ? Design::sobol : Design::random;
    const Matrix<double> base = unit_points(design, Seed(seed), 2 * size, 0, 64);
    Matrix<double> rows(base.rows() * (size + 2), size);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      const std::size_t k = i % (size + 2);
      for (std::size_t j = 0; j < size; ++j)
        rows(i, j) = base(i / (size + 2), k == j || k == size ? size + j : j);
    }
    EXPECT_NE(doubt_about(rounded(rows, size > 2 ? 1e3 : 1e6), inputs), std::nullopt) << seed;
    const Matrix<double> honest = inputs.draw(design, Seed(seed), 0, 100 + 10 * seed);
    wronged += doubt_about(rounded(honest, seed % 3 == 0 ? 100 : 1000), inputs) ? 1 : 0;
  }
  EXPECT_LE(wronged, 2);
}

TEST(Inputs, ANormalLawMayBeCutFarOutOrNotAtAll) {
  const auto mean_of = [](const std::string& keys) {
    const sampling::Inputs inputs = inputs_of({"kind='truncated-normal', std=1, " + keys});
    const sampling::Distribution& law = inputs.laws()[0];
    EXPECT_NEAR(law.probability(law.quantile(0.3)), 0.3, 1e-9);
    return moments_of(inputs.draw(Design::sobol, Seed(1), 0, 65536)).mean()[0];
  };
  EXPECT_NEAR(mean_of("mean=40, min=2, max=3"), 2.973012, 2e-6);
  EXPECT_NEAR(mean_of("mean=-40, min=-3, max=inf"), -2.973012, 2e-6);
  EXPECT_NEAR(mean_of("mean=0, min=1000"), 1000.001, 1e-7);
  EXPECT_NEAR(mean_of("mean=0, min=-inf, max=0"), -std::sqrt(2 / std::numbers::pi), 1e-4);
}

TEST(Inputs, SweepsAreDoubted) {
  const sampling::Inputs inputs =
      inputs_of({"kind='uniform', min=0, max=1", "kind='uniform', min=0, max=1"});
  const auto doubt = [&](const auto& change) {
    Matrix<double> rows = inputs.draw(Design::random, Seed(4), 0, 300);
    for (std::size_t i = 0; i < rows.rows(); ++i) change(rows(i, 0), rows(i, 1));
    return doubt_about(rows, inputs);
  };
  EXPECT_THAT(doubt([](double&, double& b) { b = (std::floor(20 * b) + 0.5) / 20; }),
              Optional(HasSubstr("`b` takes only 20")));
  EXPECT_THAT(doubt([](double& a, double&) { a *= a; }), Optional(HasSubstr("`a` departs")));
  EXPECT_THAT(doubt([](double& a, double&) { a *= 0.95; }), Optional(HasSubstr("never reaches")));
  EXPECT_THAT(doubt([](double& a, double&) { a *= 1.1; }), Optional(HasSubstr("beyond the ends")));
  EXPECT_THAT(doubt([](double& a, double& b) { b = std::abs(2 * a - 1); }),
              Optional(HasSubstr("not related")));
}

}  // namespace
}  // namespace ensgen::cases
