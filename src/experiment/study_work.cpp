#include "experiment/study_work.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "experiment/generator_tasks.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t most_reference_sets = 8;

std::string solve_key(std::size_t dataset, std::size_t row) {
  return std::format("dataset/{}/{}", dataset, row);
}

}  // namespace

std::vector<ModelId> StudyWork::models() const {
  const StudyCase& study = spec_->study;
  std::vector<ModelId> all;
  for (const std::string& generator : study.generators) {
    for (const std::size_t size : study.sizes) {
      for (std::size_t j = 1; j <= study.datasets; ++j) all.push_back({generator, size, j});
    }
  }
  return all;
}

void StudyWork::add_to(Plan& plan) const {
  std::vector<Plan::StepId> datasets;
  for (std::size_t j = 1; j <= spec_->study.datasets; ++j)
    datasets.push_back(plan.add(dataset_step(j)));
  plan.add(reference_step());
  for (const ModelId& model : models()) add_model(plan, model, datasets[model.dataset - 1]);
}

Step StudyWork::dataset_step(std::size_t dataset) const {
  const Seed seed = spec_->seed.child("dataset").child(dataset);
  return {.stage = solve_stage,
          .count = spec_->study.sizes.back(),
          .seconds = problem_->solve_seconds(),
          .key = [=](std::size_t row) { return solve_key(dataset, row); },
          .request =
              [this, seed](std::size_t row) {
                return solve_request(sampling::draw(spec_->problem.distributions,
                                                    sampling::Design::random, seed, row, 1)
                                         .values());
              }};
}

Record StudyWork::solve(std::size_t dataset, std::size_t row) const {
  return journal_->read(solve_key(dataset, row));
}

/// The cut depends on the case alone, so sums are taken in one order on any number of ranks.
/// A chunk is long enough that its moments are small beside its solutions, and for small meshes
/// short enough that a kill loses little.
std::vector<StudyWork::Chunk> StudyWork::reference_chunks() const {
  const std::size_t length =
      std::clamp<std::size_t>(std::bit_floor((8U << 20U) / outputs()), 16, 256);
  const std::size_t total = spec_->study.reference;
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
  const bool sobol = spec_->study.reference_design == sampling::Design::sobol;
  return std::format("reference/{}/{}/{}+{}", sobol ? "sobol" : "random", chunk.set, chunk.first,
                     chunk.count);
}

Step StudyWork::reference_step() const {
  const auto chunks = std::make_shared<const std::vector<Chunk>>(reference_chunks());
  const auto request = [this, chunks](std::size_t i) {
    const auto [set, first, count] = (*chunks)[i];
    return moments_request(spec_->study.reference_design, spec_->seed.child("reference").child(set),
                           first, count);
  };
  return {.stage = reference_stage,
          .count = chunks->size(),
          .seconds = static_cast<double>(chunks->front().count) * problem_->solve_seconds(),
          .key = [this, chunks](std::size_t i) { return reference_key((*chunks)[i]); },
          .request = request,
          .units = [chunks](std::size_t i) { return (*chunks)[i].count; }};
}

std::vector<statistics::Moments> StudyWork::reference_sets() const {
  std::vector<statistics::Moments> sets;
  for (const Chunk& chunk : reference_chunks()) {
    if (chunk.first == 0) sets.emplace_back(outputs());
    sets.back().merge(statistics::Moments(journal_->read(reference_key(chunk))));
  }
  return sets;
}

std::string StudyWork::fit_key(const ModelId& model) const {
  const Seed options = Seed(0).child(spec_->lines("generator." + model.generator + '.'));
  return std::format("model/{}/{:016x}/{}/{}", model.generator, options.bits(), model.size,
                     model.dataset);
}

std::string StudyWork::ensembles_key(const ModelId& model) const {
  return std::format("{}/ensembles/{}x{}", fit_key(model), spec_->study.repetitions,
                     spec_->study.generated);
}

Dataset StudyWork::dataset_of(const ModelId& model) const {
  Dataset data{Matrix<double>(model.size, spec_->problem.distributions.size()),
               Matrix<double>(model.size, outputs())};
  for (std::size_t row = 0; row < model.size; ++row) {
    const Record answer = solve(model.dataset, row);
    data.parameters.set_row(row, field<std::vector<double>>(answer, "parameters"));
    data.solutions.set_row(row, field<std::vector<double>>(answer, "solution"));
  }
  return data;
}

void StudyWork::add_model(Plan& plan, const ModelId& model, Plan::StepId dataset) const {
  const StudyCase& study = spec_->study;
  const auto generator = generator_named(*spec_, model.generator);
  const Seed seed =
      spec_->seed.child("model").child(model.generator).child(model.size).child(model.dataset);

  const auto request_fit = [this, model, seed](std::size_t) {
    return fit_request(model.generator, dataset_of(model), seed.child("fit"));
  };
  const auto request_ensembles = [this, model, seed, &study](std::size_t) {
    return generate_request(model.generator, subrecord(fit(model), "model"),
                            seed.child("ensembles"), study.generated, study.repetitions);
  };
  const Plan::StepId training =
      plan.add({.stage = training_stage,
                .seconds = generator->fit_seconds(model.size, outputs()),
                .key = [this, model](std::size_t) { return fit_key(model); },
                .request = request_fit},
               dataset);
  plan.add({.stage = generation_stage,
            .seconds = generator->sample_seconds(study.generated * study.repetitions, outputs()),
            .key = [this, model](std::size_t) { return ensembles_key(model); },
            .request = request_ensembles,
            .units = [&study](std::size_t) { return study.repetitions; }},
           training);
}

}  // namespace ensgen::experiment
