#include "estimate/policy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::estimate {
namespace {

constexpr std::size_t fewest_generated_each = 256;
constexpr double least_generating_seconds = 6;

/// Unless the options say otherwise, generating may take a few seconds or as long as the solves
/// did, whichever is more. To meet a tolerance it may take a hundred times that.
std::size_t most_generated_each(const ControlVariate& variate, bool for_tolerance) {
  const Folds& folds = variate.folds();
  if (const auto& given = folds.options().generated)
    return (*given + folds.count() - 1) / folds.count();
  const double solving = to_real(folds.solves()) * folds.model().solve_seconds();
  const double seconds = std::max(least_generating_seconds, solving) * (for_tolerance ? 100 : 1);
  const double each = seconds / variate.sample_seconds() / to_real(folds.count());
  return std::max(fewest_generated_each, std::bit_floor(static_cast<std::size_t>(each)));
}

/// Generated points are taken to be no better than the solves' own, for their number.
Candidate judge(const ControlVariate& variate, double plain_halfwidth) {
  const Folds& folds = variate.folds();
  const std::size_t generated = most_generated_each(variate, false) * folds.count();
  const double from_generated =
      plain_halfwidth * std::sqrt(to_real(folds.solves()) / to_real(generated));
  return {variate.generator(), variate.held_out_error(),
          std::hypot(variate.halfwidth_from_solves(), from_generated)};
}

}  // namespace

std::vector<std::string> shortlist(const Options& options, const execution::Setup& setup) {
  if (options.generator == no_generator) return {};
  if (options.generator != automatic_generator) return {options.generator};
  const Model& model = *setup.model;
  std::vector<std::string> names;
  for (const auto& [name, spec] : setup.generators) {
    if (spec.conditional && spec.priority > 0 && setup.inputs.size() > 0 &&
        (model.is_costly() || !spec.only_for_costly_models) &&
        (model.equation() != nullptr || !spec.needs_equation) &&
        (model.grid_side() > 0 || !spec.needs_grid)) {
      names.push_back(name);
    }
  }
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) {
    return setup.generators.at(name).priority;
  });
  return names;
}

Choice choose_generator(const Folds& folds) {
  const Options& options = folds.options();
  const execution::Setup& setup = folds.executor().setup();
  statistics::Moments moments(folds.model().outputs());
  if (folds.model().names().empty()) {
    moments.add_rows(folds.data().solutions);
  } else {
    moments.add_rows(folds.scaling().apply(folds.data().solutions));
  }
  Choice choice{.chosen = ControlVariate::fit(folds, no_generator),
                .spread = statistics::rms(moments.standard_deviation()),
                .left_out = folds.set().left_out(folds.solves())};
  const double plain_halfwidth = choice.chosen.halfwidth_from_solves();
  choice.candidates.push_back({no_generator, choice.spread, plain_halfwidth});
  // A generator would be averaged over the inputs that cannot be solved too.
  if (!choice.left_out.empty()) return choice;

  // Where only fluxes vary, the outputs cannot tell generators apart, but the equation is exact.
  const bool only_quantities =
      !options.quantities.empty() && choice.spread <= 1e-10 * statistics::rms(moments.mean());
  const double good_enough = folds.model().is_costly() ? 1e-3 : 0.05;
  double best = plain_halfwidth;
  for (const std::string& name : shortlist(options, setup)) {
    const bool is_settled = options.generator == name ||
                            (only_quantities && setup.generators.at(name).solves_the_equation);
    if (!is_settled && best == 0) break;
    ControlVariate variate = ControlVariate::fit(folds, name);
    const Candidate& found = choice.candidates.emplace_back(judge(variate, plain_halfwidth));
    if (!is_settled && found.expected_halfwidth >= best) continue;
    best = found.expected_halfwidth;
    choice.chosen = std::move(variate);
    if (is_settled || found.held_out_error < good_enough * choice.spread) break;
  }
  return choice;
}

bool generate_enough(Choice& choice) {
  ControlVariate& variate = choice.chosen;
  if (variate.is_none()) return false;
  const Options& options = variate.folds().options();
  const double from_solves = variate.halfwidth_from_solves();
  const bool reachable = options.tolerance && from_solves <= *options.tolerance;
  const std::size_t most = most_generated_each(variate, reachable);
  if (options.generated && !options.tolerance) {
    variate.generate(most);
    return false;
  }
  // Without a tolerance, digits far beyond any mesh's are not worth their time.
  const double goal = options.tolerance.value_or(8e-6 * choice.spread);
  const double negligible = from_solves / (reachable ? 4 : 2);
  for (std::size_t each = std::min(fewest_generated_each, most);;) {
    variate.generate(each);
    // No design gains more than 2^1.5 from a doubling, so a half-width below that is luck.
    const double from_generated = variate.halfwidth_from_generated();
    const double halfwidth = std::max(variate.halfwidth(), from_generated / std::sqrt(8));
    const double excess = std::min(halfwidth / goal, from_generated / negligible);
    if (excess <= 1 || std::isnan(excess)) return false;
    if (each == most) return true;
    each = std::min(most, (excess > 8 ? 4 : 2) * each);
  }
}

double forecast_seconds(const Options& options, const execution::Setup& setup) {
  const std::vector<std::string> names = shortlist(options, setup);
  if (names.empty()) return 0;
  const std::size_t learnt = std::min(options.solves, options.training);
  const std::size_t outputs = setup.model->outputs();
  double seconds = 1e-9 * to_real(learnt * learnt * outputs);  // for the basis
  double generating = least_generating_seconds / 3;            // typically
  for (const std::string& name : names) {
    const GeneratorSpec& spec = setup.generators.at(name);
    const auto unfitted = spec.conditional(training::conditions_of(setup));
    seconds += statistics::most_folds * unfitted->fit_seconds(learnt, std::min(learnt, outputs));
    if (options.generated)
      generating = unfitted->sample_seconds(*options.generated, std::min(learnt, outputs));
    if (spec.solves_the_equation) break;  // It usually leaves little to gain.
  }
  return seconds + generating;
}

}  // namespace ensgen::estimate
