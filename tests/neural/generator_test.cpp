#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "neural/module.hpp"
#include "statistics/moments.hpp"

namespace ensgen::neural {
namespace {

using statistics::Moments;

void ignore(double /*fraction*/) {}

/// offset + scale × t x (1 + s x) / 2 at 20 points x, for uniform s and t. Node 0 never varies.
Dataset curves(std::size_t count, double offset = 0, double scale = 1) {
  Dataset data{Matrix<double>(count, 0), Matrix<double>(count, 20)};
  for (std::size_t i = 0; i < count; ++i) {
    const double s = unit_interval(Seed(i).child("s").bits());
    const double t = unit_interval(Seed(i).child("t").bits());
    for (std::size_t j = 0; j < 20; ++j) {
      const double x = static_cast<double>(j) / 19;
      data.solutions(i, j) = offset + scale * t * x * (1 + s * x) / 2;
    }
  }
  return data;
}

Moments moments_of(const Matrix<double>& samples) {
  Moments moments(samples.columns());
  moments.add_rows(samples);
  return moments;
}

double spread(const Moments& moments) { return statistics::rms(moments.standard_deviation()); }

Options small(std::size_t epochs) { return {.hidden = {32, 32}, .training = {.epochs = epochs}}; }

TEST(BetaVae, TheDefaultKeepsMeanAndSpreadAtAnyScale) {
  for (const auto& [offset, scale] : {std::pair{0.0, 1.0}, {1e6, 1e-3}, {0.0, 1e-30}}) {
    const Dataset data = curves(300, offset, scale);
    const auto generator = make_generator(small(100));
    generator->fit(data, Seed(1), ignore);
    const Moments truth = moments_of(data.solutions);
    const Moments drawn = moments_of(generator->sample(20'000, Seed(2)));
    EXPECT_LT(statistics::rms_distance(drawn.mean(), truth.mean()), 0.03 * spread(truth));
    EXPECT_NEAR(spread(drawn) / spread(truth), 1, 0.03);
    EXPECT_EQ(drawn.mean()[0], offset);
    EXPECT_EQ(drawn.standard_deviation()[0], 0);
  }
}

TEST(BetaVae, TheThesissLossCollapses) {
  Options options = small(1500);
  options.loss = Reconstruction::ssmd;
  options.sigmoid = options.sample_prior = true;
  options.beta = 82.89;
  options.dropout = 0.25;
  options.training.learning_rate = 7e-3;
  options.training.anneal = false;
  const Dataset data = curves(300);
  const auto generator = make_generator(options);
  const Record history = generator->fit(data, Seed(1), ignore);
  EXPECT_LT(field<std::vector<double>>(history, "training/kl").back(), 1e-4);
  EXPECT_LT(spread(moments_of(generator->sample(1000, Seed(2)))),
            0.1 * spread(moments_of(data.solutions)));
}

TEST(BetaVae, TheSeedDecidesEverythingAndSavingLosesNothing) {
  const auto fitted = [](std::uint64_t seed) {
    auto generator = make_generator(small(3));
    generator->fit(curves(50), Seed(seed), ignore);
    return generator;
  };
  const auto original = fitted(1);
  EXPECT_EQ(fitted(1)->save(), original->save());
  EXPECT_NE(fitted(2)->save(), original->save());

  const auto loaded = make_generator(small(3));
  loaded->load(decode(encode(original->save())));
  EXPECT_EQ(loaded->sample(9, Seed(4)), original->sample(9, Seed(4)));
  EXPECT_NE(loaded->sample(9, Seed(5)), original->sample(9, Seed(4)));
}

TEST(BetaVae, TheHistoryHasEachComponentByEpoch) {
  const Record history = make_generator(small(20))->fit(curves(100), Seed(1), ignore);
  for (const std::string group : {"training/", "validation/"}) {
    const auto& total = field<std::vector<double>>(history, group + "total");
    const auto& reconstruction = field<std::vector<double>>(history, group + "reconstruction");
    const auto& kl = field<std::vector<double>>(history, group + "kl");
    ASSERT_EQ(total.size(), 20U);
    EXPECT_LT(total.back(), total.front() / 2);
    for (std::size_t i = 0; i < 20; ++i)
      EXPECT_NEAR(total[i], reconstruction[i] + 1e-3 * kl[i], 1e-6);
  }
}

TEST(BetaVae, ADivergingTrainingStopsEarly) {
  Options options = small(500);
  options.training.learning_rate = 1e6;
  const Record history = make_generator(options)->fit(curves(100), Seed(1), ignore);
  EXPECT_LT(field<std::vector<double>>(history, "training/total").size(), 10U);
}

TEST(BetaVae, ItStopsWhenValidationStallsAndKeepsItsBestWeights) {
  Options options = small(300);
  options.training = {.epochs = 300, .learning_rate = 0.02, .anneal = false, .patience = 5};
  const auto stopped = make_generator(options);
  const Record history = stopped->fit(curves(60), Seed(1), ignore);
  const auto& losses = field<std::vector<double>>(history, "validation/total");
  const std::size_t best = std::ranges::min_element(losses) - losses.begin();
  ASSERT_EQ(losses.size(), best + 6);

  options.training.epochs = best + 1;
  options.training.patience = 0;
  const auto cut_there = make_generator(options);
  cut_there->fit(curves(60), Seed(1), ignore);
  EXPECT_EQ(stopped->save(), cut_there->save());
}

TEST(EveryModel, KeepsTheSpreadAtAnyScaleAndSurvivesSaving) {
  std::vector<Options> all;
  for (const Kind kind : {Kind::conv_vae, Kind::wae_gan, Kind::wae_mmd, Kind::gan, Kind::wgan}) {
    all.push_back(default_options(kind));
  }
  all.push_back(all.back());
  all.back().constraint = Constraint::c_transform;
  all.push_back(all.back());
  all.back().constraint = Constraint::clipping;
  all.back().strength = 0.05;
  Dataset data = curves(400, 1e6, 1e-3);
  data.solutions = beside(data.solutions, Matrix<double>(400, 5));  // a square of side 5
  for (Options& options : all) {
    SCOPED_TRACE(&options - all.data());
    const auto generator = make_generator(options, {.side = 5});
    generator->fit(data, Seed(1), ignore);
    const Moments truth = moments_of(data.solutions);
    const Moments drawn = moments_of(generator->sample(5000, Seed(2)));
    EXPECT_LT(statistics::rms_distance(drawn.mean(), truth.mean()), 0.2 * spread(truth));
    EXPECT_NEAR(spread(drawn) / spread(truth), 1, options.is_adversarial() ? 0.2 : 0.1);

    const auto loaded = make_generator(options, {.side = 5});
    loaded->load(generator->save());
    EXPECT_EQ(loaded->sample(9, Seed(4)), generator->sample(9, Seed(4)));
    EXPECT_EQ(loaded->encode(data.solutions).has_value(), !options.is_adversarial());
  }
}

TEST(EveryModel, ResumesFromAnyStepToTheSameBits) {
  Dataset data = curves(30);
  data.solutions = beside(data.solutions, Matrix<double>(30, 5));
  data.parameters = curves(30).solutions;
  for (const Kind kind : {Kind::beta_vae, Kind::conv_vae, Kind::cvae, Kind::wae_gan, Kind::wae_mmd,
                          Kind::gan, Kind::wgan}) {
    SCOPED_TRACE(static_cast<int>(kind));
    Options options = default_options(kind);
    options.hidden = {8, 8};
    options.dropout = 0.1;
    options.training = {.epochs = 6, .batch = 10, .learning_rate = 0.1, .patience = 2};
    const auto fit = [&](const Tick& tick) {
      const auto whole = [&](const auto& learner) {
        const Record history = learner->fit(data, Seed(1), tick);
        return encode(history) + encode(learner->save());
      };
      return kind == Kind::cvae ? whole(make_regressor(options))
                                : whole(make_generator(options, {.side = 5}));
    };
    std::vector<Record> states;
    const Tick::Observe keep = [&](double, const std::string&, const Tick::Snapshot& snapshot) {
      states.push_back(snapshot());
    };
    const Bytes unbroken = fit({keep, {}});
    const std::vector<Record> all = std::exchange(states, {});
    ASSERT_GE(all.size(), 9U);
    for (std::size_t step = 0; step < all.size(); ++step) {
      EXPECT_TRUE(fit({keep, [&](const std::string&) { return all[step]; }}) == unbroken) << step;
      EXPECT_EQ(std::exchange(states, {}).size(), all.size() - step);
    }
  }
}

TEST(BetaVae, ASigmoidRefusesDataThatItCannotReach) {
  Options options = small(1);
  options.sigmoid = true;
  EXPECT_THROW(make_generator(options)->fit(curves(10, 5), Seed(1), ignore), InputError);
}

// Solves share the thread, and must round alike whether or not a training came first.
TEST(BetaVae, ACancelledTrainingRestoresSubnormalNumbers) {
  const Tick cancel = [](double) { throw std::runtime_error("stop"); };
  EXPECT_THROW(make_generator(small(1))->fit(curves(10), Seed(1), cancel), std::runtime_error);
  const volatile double smallest = std::numeric_limits<double>::min();
  EXPECT_GT(smallest / 4, 0);
}

}  // namespace
}  // namespace ensgen::neural
