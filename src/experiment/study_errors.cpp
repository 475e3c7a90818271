#include "experiment/study_errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

/// The errors of the solves themselves.
std::vector<EnsembleErrors> baseline(const StudyWork& work, sampling::Design design,
                                     const Reference& reference) {
  const std::string name = design == sampling::Design::random ? "monte-carlo" : name_of(design);
  std::vector<EnsembleErrors> rows;
  for (std::size_t dataset = 1; dataset <= work.study().datasets; ++dataset) {
    const SolveSet solves = work.solves(design, dataset);
    Moments moments(work.run().outputs());
    for (const std::size_t size : work.study().sizes) {
      while (moments.count() < size) {
        moments.add(field<std::vector<double>>(solves.answer(moments.count()), "solution"));
      }
      rows.push_back({{name, size, dataset},
                      1,
                      compare(moments.mean(), moments.standard_deviation(), reference)});
    }
  }
  std::ranges::stable_sort(rows, {}, [](const EnsembleErrors& row) { return row.model.size; });
  return rows;
}

std::vector<SizeErrors> by_size(const std::vector<EnsembleErrors>& ensembles) {
  constexpr std::array measures{&Errors::mean_error, &Errors::std_error, &Errors::spread_ratio};
  std::vector<SizeErrors> groups;
  for (const auto& [model, repetition, errors] : ensembles) {
    if (model.dataset == 1 && repetition == 1) groups.push_back({model.generator, model.size});
    SizeErrors& group = groups.back();
    ++group.ensembles;
    if (!std::isfinite(errors.mean_error + errors.std_error)) {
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
  for (const sampling::Design design : work.study().baselines) {
    std::ranges::move(baseline(work, design, result.reference),
                      std::back_inserter(result.ensembles));
  }
  for (const ModelId& model : work.models()) {
    const Record ensembles = work.ensembles(model);
    const auto& means = field<Matrix<double>>(ensembles, "mean");
    const auto& deviations = field<Matrix<double>>(ensembles, "std");
    for (std::size_t k = 0; k < means.rows(); ++k) {
      result.ensembles.push_back(
          {model, k + 1, compare(means.row(k), deviations.row(k), result.reference)});
    }
  }
  for (const Estimated& each : work.estimates()) {
    result.ensembles.push_back(
        {each.model, 1, compare(each.mean, each.deviation, result.reference)});
  }
  result.sizes = by_size(result.ensembles);
  return result;
}

}  // namespace ensgen::experiment
