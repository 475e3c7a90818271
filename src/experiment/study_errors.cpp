#include "experiment/study_errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "experiment/distance_tasks.hpp"
#include "experiment/residuals.hpp"

namespace ensgen::experiment {
namespace {

using statistics::Moments;
using statistics::rms;
using statistics::rms_distance;

Reference combine(const std::vector<Moments>& sets) {
  const std::size_t outputs = sets.front().mean().size();
  Moments all(outputs);
  Moments means(outputs);
  Moments deviations(outputs);
  for (const Moments& set : sets) {
    all.merge(set);
    means.add(set.mean());
    deviations.add(set.standard_deviation());
  }
  const double root = std::sqrt(static_cast<double>(sets.size()));
  return {.mean = all.mean(),
          .deviation = all.standard_deviation(),
          .mean_error = rms(means.standard_deviation()) / root,
          .std_error = rms(deviations.standard_deviation()) / root};
}

Errors compare(std::span<const double> mean, std::span<const double> deviation,
               const Reference& reference) {
  const double spread = rms(deviation);
  const double true_spread = rms(reference.deviation);
  return {.mean_error = rms_distance(mean, reference.mean),
          .std_error = rms_distance(deviation, reference.deviation),
          .spread_ratio = spread == true_spread ? 1 : spread / true_spread};
}

/// A training may blow up without reaching infinity.
bool has_diverged(const Errors& errors) {
  constexpr double wildest_ratio = 10;
  return !std::isfinite(errors.mean_error + errors.std_error) ||
         (std::isfinite(errors.spread_ratio) && errors.spread_ratio > wildest_ratio);
}

/// A task for each contestant, so each distance is solved on one rank.
void add_distances(const StudyWork& work, StudyErrors& errors) {
  const Run& run = work.run();
  const std::vector<ModelId> contestants = work.contestants();
  const std::string stem =
      std::format("distances/{}/{:016x}", ENSGEN_VERSION,
                  Seed(0)
                      .child(run.spec->lines("study.w1") + run.spec->lines("study.reference") +
                             run.spec->lines("study.quantities."))
                      .bits());
  const auto key = [&](std::size_t i) { return stem + '/' + work.identity(contestants[i]); };
  const auto request = [&](std::size_t i) {
    Ensembles found = work.ensembles(contestants[i]);
    return distance_request(std::move(found.means), std::move(found.quantities));
  };
  run.plan->share({{"mean", errors.reference.mean}, {"quantities", work.reference_quantities()}});
  run.plan->add({.stage = "distances",
                 .count = contestants.size(),
                 .seconds = 1e-5 * static_cast<double>(run.outputs()),
                 .key = key,
                 .request = request});
  run.plan->run();

  auto row = errors.ensembles.begin();
  for (std::size_t i = 0; i < contestants.size(); ++i) {
    const Record answer = run.journal->read(key(i));
    errors.unconverged += count_field(answer, "failures");
    const auto& distances = field<Matrix<double>>(answer, "distances");
    for (std::size_t k = 0; k < distances.rows(); ++k, ++row) {
      row->errors.w1_mean = distances(k, 0);
      row->errors.w1_scalar = distances(k, 1);
      row->errors.w1_pair = distances(k, 2);
    }
  }
}

void add_residuals(const StudyWork& work, StudyErrors& errors) {
  const Run& run = work.run();
  std::vector<ModelId> models = work.contestants();
  std::erase_if(models, [&](const ModelId& model) { return !work.has_model(model); });
  if (models.empty()) return;
  const auto shown = [&](const ModelId& model) -> std::size_t {
    return model.size == work.study().sizes.back() && model.dataset == 1 ? 3 : 0;
  };
  const auto key = [&](const ModelId& model) {
    return std::format("residual/{}/{}", shown(model), work.identity(model));
  };
  const auto request = [&](std::size_t i) {
    return residual_request(models[i].generator, work.saved(models[i]),
                            run.spec->seed.child("residual"), shown(models[i]));
  };
  run.plan->add({.stage = "residuals",
                 .count = models.size(),
                 .seconds = 2e-5 * static_cast<double>(run.outputs()),
                 .key = [&](std::size_t i) { return key(models[i]); },
                 .request = request});
  run.plan->run();
  for (const ModelId& model : models) {
    if (shown(model) > 0)
      errors.samples[model.generator] = run.journal->read(key(model)).at("samples");
  }
  for (EnsembleErrors& row : errors.ensembles) {
    if (!work.has_model(row.model)) continue;
    row.errors.residual = field<double>(run.journal->read(key(row.model)), "residual");
  }
}

std::vector<SizeErrors> by_size(const std::vector<EnsembleErrors>& ensembles) {
  constexpr std::array measures{&Errors::mean_error, &Errors::std_error, &Errors::spread_ratio,
                                &Errors::w1_mean,    &Errors::w1_scalar, &Errors::w1_pair,
                                &Errors::residual};
  std::vector<SizeErrors> groups;
  for (const auto& [model, repetition, errors] : ensembles) {
    if (model.dataset == 1 && repetition == 1) groups.push_back({model.generator, model.size});
    SizeErrors& group = groups.back();
    ++group.ensembles;
    if (has_diverged(errors)) {
      ++group.diverged;
      continue;
    }
    for (const auto measure : measures) group.errors.*measure += std::pow(errors.*measure, 2);
  }
  for (SizeErrors& group : groups) {
    const auto finite = static_cast<double>(group.ensembles - group.diverged);
    for (const auto measure : measures) {
      group.errors.*measure = finite > 0 ? std::sqrt(group.errors.*measure / finite) : NAN;
    }
  }
  return groups;
}

}  // namespace

StudyErrors gather_errors(const StudyWork& work) {
  StudyErrors result{.reference = combine(work.reference_sets())};
  for (const ModelId& model : work.contestants()) {
    const Ensembles found = work.ensembles(model);
    for (std::size_t k = 0; k < found.means.rows(); ++k) {
      result.ensembles.push_back(
          {model, k + 1, compare(found.means.row(k), found.deviations.row(k), result.reference)});
    }
  }
  if (work.study().w1) add_distances(work, result);
  add_residuals(work, result);
  result.sizes = by_size(result.ensembles);
  return result;
}

}  // namespace ensgen::experiment
