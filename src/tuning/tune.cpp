#include "tuning/tune.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/format.hpp"
#include "core/text.hpp"
#include "statistics/moments.hpp"
#include "training/fitting.hpp"
#include "tuning/trial.hpp"

namespace ensgen::tuning {
namespace {

using Terms = std::vector<double>;

/// Among many trials, some fit the held-out solves better by chance.
bool is_clearly_lower(const Terms& trial, const Terms& first) {
  constexpr double standard_errors = 3;
  statistics::Moments gains(1);
  for (std::size_t i = 0; i < first.size(); ++i) gains.add(std::array{first[i] - trial[i]});
  const double error = gains.standard_deviation()[0] / std::sqrt(to_real(gains.count()));
  return gains.mean()[0] > standard_errors * error;
}

std::size_t best_of(const std::vector<double>& losses, const std::vector<Terms>& terms,
                    bool needs_margin) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < losses.size(); ++i) {
    const bool lower = losses[i] < losses[best] || !std::isfinite(losses[best]);
    if (lower && std::isfinite(losses[i]) &&
        (!needs_margin || !std::isfinite(losses[0]) || is_clearly_lower(terms[i], terms[0])))
      best = i;
  }
  return best;
}

/// Runs the trials that have no loss yet.
void complete(Tuning& found, std::vector<Terms>& terms, const Options& options) {
  execution::Executor& executor = found.dataset.executor();
  const GeneratorSpec& spec = executor.setup().generators.at(options.generator);
  const execution::Shared<Solves> data(formatted("tune/{}", options.size),
                                       [&] { return found.dataset.rows(0, options.size); });
  const auto task = [&, known = terms.size()](std::size_t i) {
    const std::span<const double> values = found.values.row(known + i / options.folds);
    return Trial{
        .generator = options.generator,
        .keys = options.keys,
        .values = {values.begin(), values.end()},
        .settings = Seed(spec.digest).child(listed(settings_of(options, spec, values))).bits(),
        .design = spec.conditional ? options.generated_design : sampling::Design::sobol,
        .data = data,
        .size = options.size,
        .fold = i % options.folds,
        .folds = options.folds,
        .by_validation_loss = options.by_validation_loss};
  };
  const auto answers = executor.map({.stage = execution::training_stage,
                                     .count = (found.values.rows() - terms.size()) * options.folds,
                                     .seconds = 1,
                                     .on_gpu = spec.trains_on_gpu},
                                    task);
  for (std::size_t first = 0; first < answers.size(); first += options.folds) {
    Terms& own = terms.emplace_back();
    for (std::size_t i = first; i < first + options.folds; ++i) extend(own, answers[i].terms);
    found.losses.push_back(std::reduce(own.begin(), own.end()) / to_real(own.size()));
  }
}

}  // namespace

Tuning tune(const Options& options, execution::Executor& executor) {
  const Seed seed = executor.setup().seed;
  Tuning found{{executor, "tune", seed.child("tune"), sampling::Design::random},
               as_row(options.start)};
  found.dataset.plan(options.size);
  executor.run();

  Search search(options.method, options.ranges, options.trials, seed.child("search"));
  // Only the Bayesian search needs earlier answers.
  const std::size_t together =
      options.method == Method::bayesian ? options.parallel : options.trials;
  std::vector<Terms> terms;
  for (Matrix<double> asked; (asked = search.ask(together)).rows() > 0;) {
    const std::size_t first = found.values.rows();
    found.values.append_rows(asked);
    complete(found, terms, options);
    // Losses span orders of magnitude, and their logarithm is the smoother function.
    for (std::size_t i = first; i < found.losses.size(); ++i)
      search.tell(found.values.row(i), std::log(std::max(found.losses[i], 1e-12)));
  }
  found.best = best_of(found.losses, terms, !options.by_validation_loss);
  if (!std::isfinite(found.losses[found.best])) throw std::runtime_error("every trial diverged");
  return found;
}

std::vector<std::string> settings_of(const Options& options, const GeneratorSpec& spec,
                                     std::span<const double> values) {
  std::vector<std::string> all;
  for (const Hyperparameter& each : spec.hyperparameters) {
    std::vector<std::string> texts;
    for (std::size_t j = 0; j < values.size(); ++j) {
      if (options.keys[j] == each.key) texts.push_back(formatted("{}", values[j]));
    }
    if (texts.empty()) continue;
    all.push_back(formatted("generator.{}.{}={}", options.generator, each.key,
                            each.is_list ? '[' + listed(texts) + ']' : texts.front()));
  }
  std::ranges::sort(all);
  return all;
}

double forecast_seconds(const Options& options, const execution::Setup& setup) {
  const auto unfitted = training::make_generator(setup.generators.at(options.generator),
                                                 training::conditions_of(setup));
  return to_real((options.trials + 1) * options.folds) *
         unfitted->fit_seconds(options.size, setup.model->outputs());
}

}  // namespace ensgen::tuning
