#include "estimate/estimate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/format.hpp"
#include "sampling/randomness.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::estimate {
namespace {

using Limit = Estimate::Limit;

std::size_t first_solves(const Options& options) {
  constexpr std::size_t fewest = 32;  // with which a tolerance may be met
  return options.tolerance ? std::min(fewest, options.solves) : options.solves;
}

/// 32, 48, 64, 96, 128, ... If the half-width is far off, it doubles.
std::size_t more_solves(std::size_t solves, double excess) {
  return excess > 2 ? 2 * solves : solves + std::bit_floor(solves) / 2;
}

/// Then a rare event is all that there could be, and nothing tells its size.
bool saw_one_value(const Choice& choice) {
  return choice.spread == 0 && choice.chosen.folds().model().equation() == nullptr;
}

void withhold_intervals(Estimate& found, std::string why) {
  found.withheld = std::move(why);
  found.halfwidth = NAN;
  found.outputs.clear_intervals();
  std::ranges::for_each(found.quantities, &Statistics::clear_intervals);
  std::ranges::for_each(found.sensitivity.first, &Intervals::clear_ends);
  std::ranges::for_each(found.sensitivity.total, &Intervals::clear_ends);
}

/// Where plain sampling won, the generator that came closest still says which inputs matter.
Sensitivity sensitivity_of(const Choice& choice) {
  if (!choice.chosen.is_none()) return sobol_indices(choice.chosen);
  const auto tried = std::span(choice.candidates).subspan(1);
  if (tried.empty()) return {};
  return sobol_indices(ControlVariate::fit(
      choice.chosen.folds(), std::ranges::min(tried, {}, &Candidate::held_out_error).generator));
}

Estimate conclude(const Choice& choice, Limit limit) {
  const ControlVariate& variate = choice.chosen;
  const Folds& folds = variate.folds();
  const Options& options = folds.options();
  Estimate found{.halfwidth = variate.halfwidth(),
                 .limit = limit,
                 .set = folds.set(),
                 .solves = folds.solves(),
                 .left_out = choice.left_out,
                 .generated = variate.generated_each() * folds.count(),
                 .identity = variate.identity(),
                 .generator = variate.generator(),
                 .candidates = choice.candidates};
  found.ensemble = algebra::leading_columns(
      variate.samples(std::min(variate.generated_each(), options.ensemble / folds.count())),
      folds.basis().rank());
  if (options.examples) found.examples = examples_of(variate);
  if (options.sensitivity) found.sensitivity = sensitivity_of(choice);
  std::tie(found.outputs, found.quantities) = statistics_of(variate);
  if (!variate.is_none()) found.fitted = variate.saved();
  if (saw_one_value(choice)) {
    withhold_intervals(
        found, formatted("All {} solves gave the same values, so there are no intervals: an "
                         "event with a probability of {:.2g} could have been missed.",
                         found.solves, 3 / to_real(found.solves)));
  }
  return found;
}

}  // namespace

Estimate estimate(const Options& options, const execution::SolveSet& set) {
  for (std::size_t count = first_solves(options);;) {
    set.plan(count);
    set.executor().run();
    const Folds folds(set, set.rows(0, count), options);
    Choice choice = choose_generator(folds);
    if (!options.tolerance) {
      generate_enough(choice);
      return conclude(choice, Limit::nothing);
    }

    const double tolerance = *options.tolerance;
    const bool is_last = count == options.solves;
    if (saw_one_value(choice) && is_last) return conclude(choice, Limit::solves);
    const double excess =
        saw_one_value(choice) ? INFINITY : choice.chosen.halfwidth_from_solves() / tolerance;
    if (excess <= 1 || is_last) {
      const bool starved = generate_enough(choice);
      if (choice.chosen.halfwidth() <= tolerance) return conclude(choice, Limit::nothing);
      if (starved && excess <= 0.5) return conclude(choice, Limit::generated);
      if (is_last) return conclude(choice, Limit::solves);
    }
    count = std::min(more_solves(count, excess), options.solves);
  }
}

Estimate estimate(const Options& options, execution::Executor& executor) {
  const execution::Setup& setup = executor.setup();
  const auto set = solves_for(options, executor, "estimate", setup.seed.child("estimate"));
  const std::optional<std::string> doubt =
      setup.snapshots ? doubt_about(setup.snapshots->parameters, setup.inputs) : std::nullopt;
  if (!doubt) return estimate(options, set);

  // Plain sampling would describe the rows, and a generator at least aims at the distribution.
  Options changed = options;
  changed.tolerance.reset();
  if (const auto names = shortlist(options, setup); !names.empty())
    changed.generator = names.back();
  Estimate found = estimate(changed, set);
  withhold_intervals(found, formatted("The rows are not random draws from the distribution: {}. "
                                      "So there are no intervals, and the values may be biased.",
                                      *doubt));
  return found;
}

execution::SolveSet solves_for(const Options& options, execution::Executor& executor,
                               const std::string& name, Seed seed, std::size_t first_id) {
  return {executor,
          formatted("{}/{}", name, name_of(options.design)),
          seed,
          options.design,
          statistics::most_folds,
          first_id};
}

execution::Demand demand(const Options& options, bool at_least) {
  const std::size_t solves = at_least ? first_solves(options) : options.solves;
  return {.solves = solves,
          .saved = solves,
          .held = solves,
          .learnt = options.generator == no_generator ? 1 : std::min(solves, options.training),
          .written = solves};
}

}  // namespace ensgen::estimate
