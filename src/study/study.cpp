#include "study/study.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.hpp"
#include "estimate/estimate.hpp"
#include "study/measures.hpp"

namespace ensgen::study {
namespace {

using execution::SolveSet;
using sampling::Design;
using training::GeneratorId;

/// Keeps apart the ids that a solver sees, for sets of up to a million solves.
std::size_t first_id(std::size_t kind, std::size_t dataset) {
  return (4 * dataset + kind) * 1'000'000 + 1;
}

SolveSet plain_set(execution::Executor& executor, Design design, std::size_t dataset) {
  const std::string name = design == Design::random ? "dataset" : name_of(design);
  return {executor,
          formatted("{}/{}", name, dataset),
          executor.setup().seed.child(name).child(dataset),
          design,
          1,
          first_id(static_cast<std::size_t>(design), dataset)};
}

std::vector<GeneratorId> ids_of(const std::vector<std::string>& generators,
                                const Options& options) {
  std::vector<GeneratorId> all;
  for (const std::string& generator : generators) {
    for (const std::size_t size : options.sizes) {
      for (std::size_t j = 1; j <= options.datasets; ++j) all.push_back({generator, size, j});
    }
  }
  return all;
}

/// Solves, trainings and ensembles go to the executor together, so that no rank waits for a stage
/// to end. The estimators follow one by one, since each decides as it goes.
Study compete(const Options& options, execution::Executor& executor) {
  const std::size_t largest = options.sizes.back();
  Study found;
  std::map<Design, std::vector<SolveSet>> plain;
  std::vector<SolveSet> folded;
  std::vector<execution::StepId> solved;
  for (std::size_t j = 1; j <= options.datasets; ++j) {
    for (const Design design : options.baselines) {
      const auto step = plain[design].emplace_back(plain_set(executor, design, j)).plan(largest);
      if (design == Design::random) solved.push_back(step);
    }
    if (options.estimators.empty()) continue;
    folded.push_back(solves_for(options.estimate, executor, formatted("folded/{}", j),
                                executor.setup().seed.child("folded").child(j), first_id(3, j)));
    folded.back().plan(largest);
  }
  found.datasets = plain.at(Design::random);
  const auto gather_reference = plan_reference(options, executor);
  for (const Design design : options.baselines) {
    const std::string name = design == Design::random ? "monte-carlo" : name_of(design);
    for (const GeneratorId& id : ids_of({name}, options))
      found.contestants.push_back(baseline(id, plain[design][id.dataset - 1], options));
  }
  for (const GeneratorId& id : ids_of(options.generators, options)) {
    found.contestants.push_back(
        plan_generator(id, found.datasets[id.dataset - 1], solved[id.dataset - 1], options));
  }
  executor.run();
  for (const GeneratorId& id : ids_of(options.estimators, options))
    found.contestants.push_back(run_estimator(id, folded[id.dataset - 1], options));

  found.reference = gather_reference();
  found.left_out = found.reference.left_out;
  for (const SolveSet& set : folded) found.left_out.merge(set.left_out(largest));
  for (const auto& [design, sets] : plain) {
    for (const SolveSet& set : sets) found.left_out.merge(set.left_out(largest));
  }
  return found;
}

Errors compare(std::span<const double> mean, std::span<const double> deviation,
               const Reference& reference) {
  const double spread = statistics::rms(deviation);
  const double true_spread = statistics::rms(reference.deviation);
  return {.mean_error = statistics::rms_distance(mean, reference.mean),
          .std_error = statistics::rms_distance(deviation, reference.deviation),
          .spread_ratio = spread == true_spread ? 1 : spread / true_spread};
}

/// A task for each contestant, so each distance is solved on one rank.
void add_distances(Study& found, transport::Method method, execution::Executor& executor) {
  const execution::Shared<Ensembles> reference{execution::Input<Ensembles>::of(
      {.means = as_row(found.reference.mean), .quantities = found.reference.quantities})};
  const auto answers =
      executor.map({.stage = "distances",
                    .count = found.contestants.size(),
                    .seconds = 1e-5 * to_real(executor.setup().model->outputs())},
                   [&](std::size_t i) {
                     return MeasureDistances{reference, found.contestants[i].ensembles, method};
                   });
  auto row = found.ensembles.begin();
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Distances distances = answers[i];
    found.unconverged += distances.unconverged;
    for (std::size_t k = 0; k < distances.mean.size(); ++k, ++row) {
      row->errors.w1_mean = distances.mean[k];
      row->errors.w1_scalar = distances.scalar[k];
      row->errors.w1_pair = distances.pair[k];
    }
  }
}

void add_residuals(Study& found, const Options& options, execution::Executor& executor) {
  std::vector<std::pair<GeneratorId, execution::Answers<SampledResidual>>> planned;
  for (const auto& [id, ensembles, generator] : found.contestants) {
    if (!generator) continue;
    const bool is_shown = id.size == options.sizes.back() && id.dataset == 1;
    planned.emplace_back(
        id,
        executor.add_one(
            {.stage = "residuals", .seconds = 2e-5 * to_real(executor.setup().model->outputs())},
            MeasureResidual{*generator, options.estimate.generated_design,
                            executor.setup().seed.child("residual").bits(), is_shown ? 3U : 0U}));
  }
  executor.run();
  auto row = found.ensembles.begin();
  for (const auto& [id, answer] : planned) {
    const SampledResidual own = answer[0];
    if (own.shown.rows() > 0) found.samples[id.generator] = own.shown;
    row = std::ranges::find(row, found.ensembles.end(), id, &EnsembleErrors::id);
    for (; row != found.ensembles.end() && row->id == id; ++row)
      row->errors.residual = own.residual;
  }
}

/// A training may blow up without reaching infinity.
bool has_diverged(const Errors& errors) {
  constexpr double wildest_ratio = 10;
  return !std::isfinite(errors.mean_error + errors.std_error) ||
         (std::isfinite(errors.spread_ratio) && errors.spread_ratio > wildest_ratio);
}

std::vector<SizeErrors> by_size(const std::vector<EnsembleErrors>& ensembles) {
  constexpr std::array measures{&Errors::mean_error, &Errors::std_error, &Errors::spread_ratio,
                                &Errors::w1_mean,    &Errors::w1_scalar, &Errors::w1_pair,
                                &Errors::residual};
  std::vector<SizeErrors> groups;
  for (const auto& [id, repetition, errors] : ensembles) {
    if (id.dataset == 1 && repetition == 1) groups.push_back({id.generator, id.size});
    SizeErrors& group = groups.back();
    ++group.ensembles;
    if (has_diverged(errors)) {
      ++group.diverged;
      continue;
    }
    for (const auto measure : measures) group.errors.*measure += std::pow(errors.*measure, 2);
  }
  for (SizeErrors& group : groups) {
    const auto finite = to_real(group.ensembles - group.diverged);
    for (const auto measure : measures) {
      group.errors.*measure = finite > 0 ? std::sqrt(group.errors.*measure / finite) : NAN;
    }
  }
  return groups;
}

}  // namespace

Study study(const Options& options, execution::Executor& executor) {
  Study found = compete(options, executor);
  for (const Contestant& contestant : found.contestants) {
    const Ensembles own = contestant.ensembles.make();
    for (std::size_t k = 0; k < own.means.rows(); ++k) {
      found.ensembles.push_back(
          {contestant.id, k + 1,
           compare(own.means.row(k), own.deviations.row(k), found.reference)});
    }
  }
  if (options.w1) add_distances(found, *options.w1, executor);
  add_residuals(found, options, executor);
  found.sizes = by_size(found.ensembles);
  return found;
}

execution::Demand demand(const Options& options, bool saves_reference) {
  const std::size_t largest = options.sizes.back();
  const std::size_t sets = options.baselines.size() + (options.estimators.empty() ? 0 : 1);
  const std::size_t in_datasets = largest * options.datasets * sets;
  const std::size_t held = options.generators.empty() && options.estimators.empty() ? 0 : largest;
  return {.solves = in_datasets + options.reference,
          .saved = in_datasets + options.reference / (saves_reference ? 1 : 128),
          .held = held,
          .learnt = options.generators.empty() ? std::min(held, options.estimate.training) : held,
          .written = in_datasets + 2 * ids_of(options.generators, options).size() *
                                       (2 * options.repetitions + 128)};
}

double forecast_seconds(const Options& options, const execution::Setup& setup) {
  const std::size_t outputs = setup.model->outputs();
  double seconds = 0;
  for (const GeneratorId& id : ids_of(options.estimators, options))
    seconds += estimate::forecast_seconds(estimator_options(options, id.generator, id.size), setup);
  for (const GeneratorId& id : ids_of(options.generators, options)) {
    const auto unfitted = training::make_unconditional(setup.generators.at(id.generator),
                                                       training::conditions_of(setup));
    seconds += unfitted->fit_seconds(id.size, outputs) +
               unfitted->sample_seconds(options.generated * options.repetitions, outputs);
  }
  return seconds;
}

}  // namespace ensgen::study
