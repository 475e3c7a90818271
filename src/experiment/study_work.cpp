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

std::string baseline_name(sampling::Design design) {
  return design == sampling::Design::random ? "monte-carlo" : name_of(design);
}

/// Keeps apart the ids that a solver sees, for sets of up to a million solves.
std::size_t first_id(std::size_t kind, std::size_t dataset) {
  return (4 * dataset + kind) * 1'000'000 + 1;
}

Matrix<double> as_row(const std::vector<double>& values) { return {1, values.size(), values}; }

}  // namespace

StudyWork::StudyWork(const Run& run) : run_(run), no_samples_(*run.spec, *run.problem) {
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
  Step reference = run.spec->problem.has_equation() ? reference_step()
                                                    : reference_solves().step(study().reference);
  reference.stage = reference_stage;
  plan.add(std::move(reference));
  for (const ModelId& model : models_of(study().generators))
    add_model(model, datasets[model.dataset - 1]);
  plan.run();
  for (const ModelId& model : models_of(study().estimators)) estimate(model);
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
          .seed = run_.spec->seed.child(name).child(dataset),
          .first_id = first_id(static_cast<std::size_t>(design), dataset)};
}

SolveSet StudyWork::folded_solves(std::size_t dataset) const {
  return estimator_solves(run_, std::format("folded/{}", dataset),
                          run_.spec->seed.child("folded").child(dataset), first_id(3, dataset));
}

SolveSet StudyWork::reference_solves() const {
  return {.run = run_,
          .name = "reference/" + name_of(study().reference_design),
          .design = study().reference_design,
          .seed = run_.spec->seed.child("reference"),
          .in_folds = true};
}

void StudyWork::estimate(const ModelId& model) {
  const EstimateCase& given = run_.spec->estimate;
  const SolveSet set = folded_solves(model.dataset);
  const bool sampled = !study().quantities.empty();
  Estimate found = run_estimator(set, {.solves = model.size,
                                       .generated = given.generated,
                                       .generator = model.generator,
                                       .training = given.training,
                                       .ensemble = sampled ? QuantitySamples::most : 0});
  const Matrix<double>& nodes = found.statistics.nodes;
  Ensembles fields{as_row(nodes.column(0)), as_row(nodes.column(2))};
  if (sampled) {
    fields.quantities = found.saved.empty()
                            ? of_solves(set, model.size).quantities
                            : no_samples_.of_coordinates(
                                  field<Matrix<double>>(found.saved, "frame"), found.ensemble);
  }
  estimates_[model.group()] = {std::move(fields), std::move(found.saved)};
}

std::vector<ModelId> StudyWork::contestants() const {
  std::vector<std::string> names;
  std::ranges::transform(study().baselines, std::back_inserter(names), baseline_name);
  std::ranges::copy(study().generators, std::back_inserter(names));
  std::ranges::copy(study().estimators, std::back_inserter(names));
  return models_of(names);
}

Ensembles StudyWork::of_solves(const SolveSet& set, std::size_t size) const {
  statistics::Moments moments(run_.outputs());
  QuantitySamples samples = no_samples_;
  for (std::size_t row = 0; row < size; ++row) {
    const Matrix<double> solution = as_row(field<std::vector<double>>(set.answer(row), "solution"));
    moments.add_rows(solution);
    samples.add_rows(solution);
  }
  return {as_row(moments.mean()), as_row(moments.standard_deviation()), samples.take()};
}

Ensembles StudyWork::ensembles(const ModelId& contestant) const {
  if (const auto found = estimates_.find(contestant.group()); found != estimates_.end()) {
    return found->second.first;
  }
  const auto design = std::ranges::find(study().baselines, contestant.generator, baseline_name);
  if (design != study().baselines.end()) {
    return of_solves(solves(*design, contestant.dataset), contestant.size);
  }
  Record answer = run_.journal->read(ensembles_key(contestant));
  return {
      take<Matrix<double>>(answer, "mean"), take<Matrix<double>>(answer, "std"),
      study().quantities.empty() ? Matrix<double>() : take<Matrix<double>>(answer, "quantities")};
}

std::string StudyWork::identity(const ModelId& contestant) const {
  if (!estimates_.contains(contestant.group())) return ensembles_key(contestant);
  return std::format("{}/{:016x}/{:016x}", contestant.group(), run_.spec->hash("estimate."),
                     run_.spec->hash("generator."));
}

bool StudyWork::has_model(const ModelId& contestant) const {
  const auto found = estimates_.find(contestant.group());
  return found != estimates_.end() ? !found->second.second.empty()
                                   : run_.spec->generators.contains(contestant.generator);
}

Record StudyWork::saved(const ModelId& contestant) const {
  if (const auto found = estimates_.find(contestant.group()); found != estimates_.end()) {
    return found->second.second;
  }
  return run_.spec->generators.contains(contestant.generator)
             ? run_.journal->read(fit_key(contestant))
             : Record();
}

std::string StudyWork::quantities_suffix() const {
  return study().quantities.empty() ? ""
                                    : std::format("/{:016x}", run_.spec->hash("study.quantities."));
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
  return std::format("reference/{}/{}/{}+{}{}", name_of(study().reference_design), chunk.set,
                     chunk.first, chunk.count, quantities_suffix());
}

Step StudyWork::reference_step() const {
  const auto chunks = std::make_shared<const std::vector<Chunk>>(reference_chunks());
  const auto request = [this, chunks](std::size_t i) {
    const auto [set, first, count] = (*chunks)[i];
    return moments_request(
        {study().reference_design, run_.spec->seed.child("reference").child(set), first, count});
  };
  return {.count = chunks->size(),
          .seconds = static_cast<double>(chunks->front().count) * run_.problem->solve_seconds(),
          .key = [this, chunks](std::size_t i) { return reference_key((*chunks)[i]); },
          .request = request,
          .units = [chunks](std::size_t i) { return (*chunks)[i].count; }};
}

std::vector<statistics::Moments> StudyWork::reference_sets() const {
  std::vector<statistics::Moments> sets;
  if (!run_.spec->problem.has_equation()) {
    sets.resize(std::min(most_reference_sets, study().reference),
                statistics::Moments(run_.outputs()));
    const SolveSet all = reference_solves();
    for (std::size_t row = 0; row < study().reference; ++row) {
      sets[row % most_reference_sets].add(field<std::vector<double>>(all.answer(row), "solution"));
    }
    return sets;
  }
  for (const Chunk& chunk : reference_chunks()) {
    if (chunk.first == 0) sets.emplace_back(run_.outputs());
    sets.back().merge(statistics::Moments(run_.journal->read(reference_key(chunk))));
  }
  return sets;
}

Matrix<double> StudyWork::reference_quantities() const {
  Matrix<double> all(0, study().quantities.size());
  if (all.columns() == 0) return all;
  if (!run_.spec->problem.has_equation())
    return of_solves(reference_solves(), study().reference).quantities;
  for (const Chunk& chunk : reference_chunks()) {
    if (chunk.first >= QuantitySamples::most / most_reference_sets) continue;
    all.append_rows(field<Matrix<double>>(run_.journal->read(reference_key(chunk)), "quantities"));
  }
  return all;
}

std::string StudyWork::fit_key(const ModelId& model) const {
  return std::format("model/{}/{:016x}/{}/{}", model.generator,
                     run_.spec->hash("generator." + model.generator + '.'), model.size,
                     model.dataset);
}

std::string StudyWork::ensembles_key(const ModelId& model) const {
  return std::format("{}/ensembles/{}x{}{}", fit_key(model), study().repetitions, study().generated,
                     quantities_suffix());
}

void StudyWork::add_model(const ModelId& model, Plan::StepId dataset) const {
  Plan& plan = *run_.plan;
  const StudyCase& study = run_.spec->study;
  const auto generator = generator_named(*run_.spec, model.generator, *run_.problem);
  const Seed seed =
      run_.spec->seed.child("model").child(model.generator).child(model.size).child(model.dataset);

  const auto request_fit = [this, model, seed](std::size_t) {
    return fit_request(model.generator,
                       solves(sampling::Design::random, model.dataset).dataset(model.size),
                       seed.child("fit"));
  };
  const auto request_ensembles = [this, model, seed, &study](std::size_t) {
    return generate_request(model.generator, subrecord(saved(model), "model"),
                            seed.child("ensembles"), study.generated, study.repetitions);
  };
  const Plan::StepId training =
      plan.add({.stage = training_stage,
                .seconds = generator->fit_seconds(model.size, run_.outputs()),
                .key = [this, model](std::size_t) { return fit_key(model); },
                .request = request_fit,
                .on_gpu = run_.spec->trains_on_gpu(model.generator)},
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
