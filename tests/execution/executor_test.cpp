#include <gmock/gmock.h>

#include "execution/serial_executor.hpp"
#include "execution/solves.hpp"
#include "support/function_model.hpp"

namespace ensgen::execution {
namespace {

struct Inner {
  std::string text;
  std::optional<double> maybe;
  bool operator==(const Inner&) const = default;
};

struct Outer {
  std::uint64_t bits;
  OnFailure choice;
  std::vector<Inner> items;
  Matrix<double> matrix;
  Record rest;
  bool operator==(const Outer&) const = default;
};

struct Scale {
  static constexpr const char* kind = "test-scale";

  Shared<double> factor;
  Input<double> value;
  double offset;

  double run(Context& /*context*/, const Tick& /*tick*/) const { return *factor * *value + offset; }
};

using sampling::Design;
using testing::setup_of;

TEST(Codec, AStructComesBackAndIsStoredByItsMembersNames) {
  Outer outer{UINT64_MAX, OnFailure::replace, {}, {1, 2, {3, 4}}, {{"a/b", 1.5}}};
  for (int k = 0; k < 12; ++k)
    outer.items.push_back({std::to_string(k), k % 2 == 0 ? std::optional(0.5) : std::nullopt});
  const Record record = to_record(outer);
  EXPECT_EQ(field<std::string>(record, "items/11/text"), "10");
  EXPECT_EQ(field<double>(record, "rest/a/b"), 1.5);
  EXPECT_EQ(from_record<Outer>(decode(encode(record))), outer);
}

TEST(Executor, ATaskIsDoneOnceAndItsInputsAreMadeOnlyThen) {
  SerialExecutor executor(setup_of(testing::layers()));
  int factors = 0;
  int values = 0;
  const auto scaled = [&](double factor, std::size_t count, double offset) {
    const Shared<double> shared(std::to_string(factor), [&] { return ++factors, factor; });
    const auto answers = executor.map({.stage = "scale", .count = count}, [&](std::size_t i) {
      const auto make = [&values, i] { return ++values, static_cast<double>(i); };
      return Scale{shared, {std::to_string(i), make}, offset};
    });
    return answers[count - 1];
  };
  const auto expect = [&](double answer, double expected, int factors_made, int values_made) {
    EXPECT_EQ(std::tuple(answer, factors, values), std::tuple(expected, factors_made, values_made));
  };
  expect(scaled(2, 4, 0), 6, 1, 4);
  expect(scaled(2, 5, 0), 8, 1, 5);
  expect(scaled(3, 2, 0), 3, 2, 7);
  expect(scaled(2, 5, 0), 8, 2, 7);
  expect(scaled(2, 2, 10), 12, 3, 9);
}

/// Its next point has the last solve's first output.
class Follower final : public Sampler {
 public:
  WeightedPoints draw(std::size_t first, std::size_t /*count*/,
                      const std::function<Solves()>& earlier) const override {
    return {{1, 2, {first == 0 ? 3 : earlier().solutions(first - 1, 0), 1}}, {1}};
  }
};

TEST(SolveSet, ASamplerSeesTheEarlierSolves) {
  SerialExecutor executor(setup_of(testing::layers()));
  const SolveSet set(executor, "adaptive", Seed(1), std::make_shared<Follower>());
  for (const std::size_t count : {1, 2}) {
    set.plan(count);
    executor.run();
  }
  EXPECT_EQ(set.rows(0, 2).parameters, Matrix<double>(2, 2, {3, 1, 0.75, 1}));
}

TEST(SolveSet, DesignsShareTheSolvesAtTheirCommonPoints) {
  const auto model = testing::layers();
  SerialExecutor executor(setup_of(model));
  SolveSet(executor, "dealt", Seed(1), Design::sobol, 8).plan(32);
  executor.run();
  const SolveSet third(executor, "third", Seed(1).child(2), Design::sobol, 1, 1000);
  third.plan(6);
  executor.run();
  EXPECT_EQ(model->solves, 32 + 2);
  const Solves rows = third.rows(0, 6);
  EXPECT_EQ(rows.solutions, model->evaluate(rows.parameters, {}));
}

TEST(SolveSet, ANoisySolverIsAskedAgainAtAPointThatRecurs) {
  double calls = 0;
  const auto noisy = std::make_shared<testing::FunctionModel>(
      1, [&](std::span<const double>) { return std::vector{++calls}; });
  SerialExecutor executor(setup_of(noisy, sampling::empirical({7}, "one")));
  const SolveSet set(executor, "set", Seed(1), Design::random);
  set.plan(3);
  executor.run();
  EXPECT_THAT(set.rows(0, 3).solutions.values(), ::testing::ElementsAre(1, 2, 3));
}

TEST(SolveSet, AContinuousLawThatRoundsToFewValuesIsSolvedAtEachDraw) {
  const auto model = testing::layers();
  SerialExecutor executor(setup_of(model, sampling::uniform(1e15, 1e15 + 0.5)));
  SolveSet(executor, "set", Seed(1), Design::random).plan(64);
  executor.run();
  EXPECT_EQ(model->solves, 64);
}

TEST(SolveSet, FailuresEndTheRunOrAreReplaced) {
  execution::Setup setup =
      setup_of(std::make_shared<testing::FunctionModel>(1, [](std::span<const double> p) {
        if (p[0] > 1.5) throw SolveFailure("too large");
        return std::vector{p[0]};
      }));
  SerialExecutor strict(setup);
  for (int attempt = 0; attempt < 2; ++attempt) {
    SolveSet(strict, "set", Seed(1), Design::sobol).plan(16);
    EXPECT_THROW(strict.run(), SolveFailure);
  }

  setup.on_failure = OnFailure::replace;
  SerialExecutor lenient(setup);
  const SolveSet set(lenient, "set", Seed(1), Design::sobol);
  set.plan(16);
  lenient.run();
  EXPECT_THAT(set.rows(0, 16).solutions.values(), ::testing::Each(::testing::Le(1.5)));
  const auto is_first = [](const auto& entry) {
    return entry.first.find('.') == std::string::npos;
  };
  EXPECT_EQ(std::ranges::count_if(set.left_out(16), is_first), 8);
}

}  // namespace
}  // namespace ensgen::execution
