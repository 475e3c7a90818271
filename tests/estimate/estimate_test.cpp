// The algorithms in this process, with neither MPI nor files.

#include "estimate/estimate.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "execution/serial_executor.hpp"
#include "reduced/gaussian_process.hpp"
#include "reduced/minimal_residual.hpp"
#include "reduced/pca.hpp"
#include "reduced/polynomial_chaos.hpp"
#include "study/study.hpp"
#include "support/function_model.hpp"
#include "tuning/tune.hpp"

namespace ensgen::estimate {
namespace {

using execution::SerialExecutor;
using statistics::Interval;
using ::testing::ElementsAre;

execution::Setup layers(std::uint64_t seed, std::shared_ptr<Model> model = testing::layers()) {
  execution::Setup setup = testing::setup_of(std::move(model));
  setup.seed = Seed(seed);
  setup.generators = {
      {"chaos", spec_of(reduced::PolynomialChaosOptions{.degree = 4, .candidates = 15})},
      {"kriging", spec_of(reduced::GaussianProcessOptions{.steps = 0})},
      {"galerkin", spec_of(reduced::MinimalResidualOptions())},
      {"pca", spec_of(reduced::PcaOptions())}};
  return setup;
}

double true_deviation() { return std::sqrt(0.75 + 5 * std::log(3) - 9 * std::numbers::ln2); }
double true_flux() { return 4 + 12 * std::log(3) - 68 * std::numbers::ln2 / 3; }

struct Trials {
  std::string generator;
  std::uint64_t seeds;
  /// The most that an interval may reach on average, as a share of plain Monte Carlo's.
  double moments_width;
  double tails_width;
};

class Coverage : public ::testing::TestWithParam<Trials> {};

INSTANTIATE_TEST_SUITE_P(Estimate, Coverage,
                         ::testing::Values(Trials{"chaos", 1000, 0.1, 0.5},
                                           Trials{"kriging", 200, 0.3, 1},
                                           Trials{"none", 1000, 1.5, 1.5}),
                         [](const auto& trial) { return trial.param.generator; });

TEST_P(Coverage, EachStatisticHoldsItsClosedFormAndIsNarrow) {
  constexpr std::size_t solves = 32;
  const auto& [generator, seeds, moments_width, tails_width] = GetParam();
  struct Statistic {
    const char* name;
    std::function<Interval(const Statistics&)> of;
    double truth;
    /// Of Monte Carlo's estimate from one solve, times the share that is allowed.
    double error;
    double hits = 0;
    double widths = 0;
  };
  // The flux has the standard deviation 0.212, and the value the density 3 at its median.
  std::vector<Statistic> all{
      {"mean", [](auto& s) { return s.mean_at(0); }, 0.5, moments_width * true_deviation()},
      {"flux", [](auto& s) { return s.mean_at(1); }, true_flux(), moments_width * 0.212},
      {"std", [](auto& s) { return s.deviation_at(0); }, true_deviation(),
       moments_width * true_deviation()},
      {"median", [](auto& s) { return s.quantiles[0][0]; }, 0.5, tails_width * 0.5 / 6},
      {"above", [](auto& s) { return s.exceedances[0][0]; }, 1. / 12,
       tails_width * std::sqrt(11.) / 12}};
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SerialExecutor executor(layers(seed));
    const Estimate found = estimate({.solves = solves,
                                     .generated = 1024,
                                     .generator = generator,
                                     .quantiles = {0.5},
                                     .thresholds = {0.6}},
                                    executor);
    for (Statistic& each : all) {
      const auto [value, low, high] = each.of(found.outputs);
      each.hits += low <= each.truth && each.truth <= high ? 1 : 0;
      each.widths += high - low;
    }
  }
  const auto count = static_cast<double>(seeds);
  for (const Statistic& each : all) {
    EXPECT_GE(each.hits / count, 0.95 - 3 * std::sqrt(0.95 * 0.05 / count)) << each.name;
    EXPECT_LE(each.widths / count, 2 * 1.96 * each.error / std::sqrt(solves)) << each.name;
  }
}

TEST(Estimate, AutoGoesByCapabilities) {
  EXPECT_THAT(shortlist({}, layers(1)), ElementsAre("chaos", "kriging"));
  execution::Setup setup = layers(1);
  setup.generators["a-better-one"] = {.conditional = setup.generators["chaos"].conditional,
                                      .priority = 9};
  setup.generators["kriging"].needs_grid = "";
  EXPECT_THAT(shortlist({}, setup), ElementsAre("a-better-one", "chaos"));
  EXPECT_EQ(forecast_seconds({.generator = no_generator}, setup), 0);
}

TEST(Estimate, AToleranceStopsEarlyAndATighterOneRepeatsNoSolve) {
  const auto model = testing::layers();
  SerialExecutor executor(layers(1, model));
  std::size_t before = 0;
  for (const double tolerance : {1e-3, 2e-5}) {
    const Estimate found = estimate({.solves = 4096, .tolerance = tolerance}, executor);
    EXPECT_EQ(found.limit, Estimate::Limit::nothing);
    EXPECT_LE(found.halfwidth, tolerance);
    EXPECT_NEAR(found.outputs.mean[1], true_flux(), 2 * tolerance);
    EXPECT_EQ(model->solves, found.solves);
    EXPECT_GT(found.solves, std::exchange(before, found.solves));
  }
  EXPECT_EQ(estimate({.solves = 16, .tolerance = 1e-9}, executor).limit, Estimate::Limit::solves);
}

TEST(Estimate, EachFoldsGeneratorIsKeptWithItsHeldOutErrors) {
  SerialExecutor executor(layers(1));
  const Estimate found = estimate({.solves = 24, .generated = 8, .generator = "chaos"}, executor);
  if (!found.fitted) FAIL();
  const Solves data = found.set.rows(0, 24);
  Matrix<double> predicted(24, 2);
  for (std::size_t i = 0; i < 24; ++i) {
    training::SavedGenerator fold = *found.fitted;
    fold.fits = {fold.fits.at(i % 8)};
    predicted.set_row(i, load_surrogate(executor.setup(), fold)->solve(data.parameters.row(i)));
  }
  for (const std::size_t j : {0, 1}) {
    const double error = statistics::rms_distance(predicted.column(j), data.solutions.column(j));
    EXPECT_NEAR(found.fitted->held_out_errors[j], error, 1e-9 * error);
  }
}

TEST(Study, MonteCarloHasItsTextbookErrorAndAnEstimatorFarLess) {
  SerialExecutor executor(layers(1));
  const study::Study found = study::study({.sizes = {32},
                                           .datasets = 50,
                                           .generated = 100,
                                           .repetitions = 1,
                                           .reference = 4096,
                                           .generators = {"pca"},
                                           .estimators = {"chaos"},
                                           .estimate = {.generated = 1024}},
                                          executor);
  EXPECT_NEAR(found.reference.mean[1], true_flux(), 1e-4);
  const double textbook = std::hypot(true_deviation(), 0.212) / std::sqrt(2 * 32);
  EXPECT_NEAR(found.sizes.at(0).errors.mean_error, textbook, 0.3 * textbook);
  EXPECT_NEAR(found.sizes.at(1).errors.spread_ratio, 1, 0.1);
  EXPECT_LT(found.sizes.at(2).errors.mean_error, textbook / 20);
}

/// Its samples are the true outputs, shifted.
class Shifted final : public ConditionalGenerator {
 public:
  Shifted(const Conditions& conditions, double shift)
      : ConditionalGenerator(conditions), shift_(shift) {}
  double fit_seconds(std::size_t /*samples*/, std::size_t /*outputs*/) const override { return 0; }
  double sample_seconds(std::size_t /*samples*/, std::size_t /*outputs*/) const override {
    return 0;
  }
  Record fit(const Dataset& /*data*/, Seed /*seed*/, const Tick& /*tick*/) override { return {}; }
  Record save() const override { return {}; }
  void load(const Record& /*saved*/) override {}
  Matrix<double> predict(const Matrix<double>& parameters) override {
    Matrix<double> values = testing::layers()->evaluate(parameters, {});
    for (double& value : values.values()) value += shift_;
    return values;
  }

 private:
  double shift_;
};

TEST(Tuning, FindsTheValueAtWhichAGeneratorIsExact) {
  execution::Setup setup = layers(1);
  setup.generators["shifted"] = {
      .hyperparameters = {{"shift"}},
      .tuned = [](std::span<const std::string>, std::span<const double> values) -> GeneratorSpec {
        return {[shift = values[0]](const Conditions& given) {
          return std::make_unique<Shifted>(given, shift);
        }};
      }};
  SerialExecutor executor(setup);
  const tuning::Tuning found = tuning::tune(
      {.generator = "shifted", .trials = 16, .keys = {"shift"}, .ranges = {{-1, 2}}, .start = {1}},
      executor);
  EXPECT_NEAR(found.values(found.best, 0), 0, 0.05);
}

}  // namespace
}  // namespace ensgen::estimate
