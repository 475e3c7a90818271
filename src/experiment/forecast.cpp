#include "experiment/forecast.hpp"

#include <algorithm>
#include <format>

#include "experiment/memory.hpp"

namespace ensgen::experiment {
namespace {

constexpr double libraries = 150e6;
constexpr double an_entry = 250;  // of the journal: its key and its place, in memory or on disk

double real(std::size_t count) { return static_cast<double>(count); }

Forecast forecast_with(const Case& spec, Purpose purpose, std::size_t estimate_solves) {
  const ProblemCase& problem = spec.problem;
  const StudyCase& study = spec.study;
  const double solution = 8 * real(problem.outputs + problem.inputs.size());
  std::size_t saved = 0;  // solves in the journal
  std::size_t held = 0;   // in one dataset
  std::size_t learnt = 0;
  double ensembles = 0;
  if (purpose == Purpose::estimate) {
    saved = held = estimate_solves;
    learnt = spec.estimate.generator == no_generator ? 1 : std::min(held, spec.estimate.training);
  } else if (purpose == Purpose::tune) {
    saved = held = learnt = spec.tune.size;
  } else {
    const std::size_t largest = study.sizes.back();
    saved =
        largest * study.datasets * (study.baselines.size() + (study.estimators.empty() ? 0 : 1));
    held = study.generators.empty() && study.estimators.empty() ? 0 : largest;
    learnt = study.generators.empty() ? std::min(held, spec.estimate.training) : held;
    ensembles = real(study.generators.size() * study.sizes.size() * study.datasets) *
                (2 * real(study.repetitions) * solution + 128 * solution);
  }
  const std::size_t reference = purpose == Purpose::study ? study.reference : 0;
  const double entries = real(saved) + real(reference) / (problem.has_equation() ? 128 : 1);
  const double rank = libraries + problem.solver_memory + 3 * real(learnt) * solution;
  return {
      .solves = problem.rows > 0 ? 0 : saved + reference,
      .rank_memory = rank,
      .master_memory =
          rank + real(held + 3 * learnt + problem.rows) * solution + an_entry * entries,
      .disk = (entries + real(saved + 2 * learnt)) * solution + an_entry * entries + 2 * ensembles};
}

}  // namespace

Forecast forecast(const Case& spec, Purpose purpose) {
  return forecast_with(spec, purpose, spec.estimate.solves);
}

void require_memory(const Case& spec, Purpose purpose) {
  const std::size_t fewest = spec.estimate.tolerance
                                 ? std::min<std::size_t>(32, spec.estimate.solves)
                                 : spec.estimate.solves;
  const Forecast needs = forecast_with(spec, purpose, fewest);
  require_memory(needs.master_memory,
                 std::format("this {}, of {} solves with {} values each,", name_of(purpose),
                             needs.solves, spec.problem.outputs));
}

}  // namespace ensgen::experiment
