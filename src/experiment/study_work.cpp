#include "experiment/study_work.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "experiment/estimator.hpp"
#include "experiment/generator_tasks.hpp"
#include "experiment/generators.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t most_reference_sets = 8;

}  // namespace

StudyWork::StudyWork(const Run& run) : run_(run) {
  Plan& plan = *run.plan;
  const std::size_t largest = study().sizes.back();
  std::vector<Plan::StepId> datasets;
  for (std::size_t j = 1; j <= study().datasets; ++j) {
    for (const sampling::Design design : study().baselines) {
      const Plan::StepId id = plan.add(solves(design, j).step(largest));
      if (design == sampling::Design::random) datasets.push_back(id);
    }
    if (!study().estimators.empty()) plan.add(folded_solves(j).step(largest));
  }
  plan.add(reference_step());
  for (const ModelId& model : models()) add_model(model, datasets[model.dataset - 1]);
  plan.run();
  for (const ModelId& model : models_of(study().estimators)) estimates_.push_back(estimated(model));
}

std::vector<ModelId> StudyWork::models_of(const std::vector<std::string>& generators) const {
  std::vector<ModelId> all;
  for (const std::string& generator : generators) {
    for (const std::size_t size : study().sizes) {
      for (std::size_t j = 1; j <= study().datasets; ++j) all.push_back({generator, size, j});
    }
  }
  return all;
}

SolveSet StudyWork::solves(sampling::Design design, std::size_t dataset) const {
  const std::string name = design == sampling::Design::random ? "dataset" : name_of(design);
  return {.run = run_,
          .name = std::format("{}/{}", name, dataset),
          .design = design,
          .seed = run_.spec->seed.child(name).child(dataset)};
}

SolveSet StudyWork::folded_solves(std::size_t dataset) const {
  return estimator_solves(run_, std::format("folded/{}", dataset),
                          run_.spec->seed.child("folded").child(dataset));
}

Estimated StudyWork::estimated(const ModelId& model) const {
  const EstimateCase& given = run_.spec->estimate;
  Estimate found = run_estimator(folded_solves(model.dataset), {.solves = model.size,
                                                                .generated = given.generated,
                                                                .generator = model.generator,
                                                                .training = given.training});
  const Matrix<double>& nodes = found.statistics.nodes;
  return {model, nodes.column(0), nodes.column(2), std::move(found.saved)};
}

/// The cut depends on the case alone, so sums are taken in one order on any number of ranks.
/// A chunk is long enough that its moments are small beside its solutions, and for small meshes
/// short enough that a kill loses little.
std::vector<StudyWork::Chunk> StudyWork::reference_chunks() const {
  const std::size_t length =
      std::clamp<std::size_t>(std::bit_floor((8U << 20U) / run_.outputs()), 16, 256);
  const std::size_t total = study().reference;
  const std::size_t sets = std::min(most_reference_sets, total);
  std::vector<Chunk> chunks;
  for (std::size_t set = 0; set < sets; ++set) {
    const std::size_t points = total / sets + (set < total % sets ? 1 : 0);
    for (std::size_t first = 0; first < points; first += length) {
      chunks.push_back({set, first, std::min(length, points - first)});
    }
  }
  return chunks;
}

std::string StudyWork::reference_key(const Chunk& chunk) const {
  return std::format("reference/{}/{}/{}+{}", name_of(study().reference_design), chunk.set,
                     chunk.first, chunk.count);
}

Step StudyWork::reference_step() const {
  const auto chunks = std::make_shared<const std::vector<Chunk>>(reference_chunks());
  const auto request = [this, chunks](std::size_t i) {
    const auto [set, first, count] = (*chunks)[i];
    return moments_request(
        {study().reference_design, run_.spec->seed.child("reference").child(set), first, count});
  };
  return {.stage = reference_stage,
          .count = chunks->size(),
          .seconds = static_cast<double>(chunks->front().count) * run_.problem->solve_seconds(),
          .key = [this, chunks](std::size_t i) { return reference_key((*chunks)[i]); },
          .request = request,
          .units = [chunks](std::size_t i) { return (*chunks)[i].count; }};
}

std::vector<statistics::Moments> StudyWork::reference_sets() const {
  std::vector<statistics::Moments> sets;
  for (const Chunk& chunk : reference_chunks()) {
    if (chunk.first == 0) sets.emplace_back(run_.outputs());
    sets.back().merge(statistics::Moments(run_.journal->read(reference_key(chunk))));
  }
  return sets;
}

std::string StudyWork::fit_key(const ModelId& model) const {
  return std::format("model/{}/{:016x}/{}/{}", model.generator,
                     run_.spec->hash("generator." + model.generator + '.'), model.size,
                     model.dataset);
}

std::string StudyWork::ensembles_key(const ModelId& model) const {
  return std::format("{}/ensembles/{}x{}", fit_key(model), study().repetitions, study().generated);
}

void StudyWork::add_model(const ModelId& model, Plan::StepId dataset) const {
  Plan& plan = *run_.plan;
  const StudyCase& study = run_.spec->study;
  const auto generator = generator_named(*run_.spec, model.generator);
  const Seed seed =
      run_.spec->seed.child("model").child(model.generator).child(model.size).child(model.dataset);

  const auto request_fit = [this, model, seed](std::size_t) {
    return fit_request(model.generator,
                       solves(sampling::Design::random, model.dataset).dataset(model.size),
                       seed.child("fit"));
  };
  const auto request_ensembles = [this, model, seed, &study](std::size_t) {
    return generate_request(model.generator, subrecord(fit(model), "model"),
                            seed.child("ensembles"), study.generated, study.repetitions);
  };
  const Plan::StepId training =
      plan.add({.stage = training_stage,
                .seconds = generator->fit_seconds(model.size, run_.outputs()),
                .key = [this, model](std::size_t) { return fit_key(model); },
                .request = request_fit},
               dataset);
  plan.add(
      {.stage = "ensembles",
       .seconds = generator->sample_seconds(study.generated * study.repetitions, run_.outputs()),
       .key = [this, model](std::size_t) { return ensembles_key(model); },
       .request = request_ensembles,
       .units = [&study](std::size_t) { return study.repetitions; }},
      training);
}

}  // namespace ensgen::experiment
