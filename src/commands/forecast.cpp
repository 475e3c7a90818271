#include "commands/forecast.hpp"

#include "estimate/estimate.hpp"
#include "study/study.hpp"
#include "tuning/tune.hpp"

namespace ensgen::commands {
namespace {

execution::Demand demand_of(const cases::Case& spec, Purpose purpose, bool at_least) {
  if (purpose == Purpose::estimate) return demand(spec.estimate, at_least);
  if (purpose == Purpose::study) return demand(spec.study, spec.problem.solver.has_value());
  return demand(spec.tune);
}

}  // namespace

Forecast forecast(const cases::Case& spec, Purpose purpose, bool at_least) {
  constexpr double libraries = 150e6;
  constexpr double an_entry = 350;  // of the journal: its key and its place, in memory or on disk

  const cases::ProblemCase& problem = spec.problem;
  const auto [solves, saved, held, learnt, written] = demand_of(spec, purpose, at_least);
  const double solution = 8 * to_real(problem.outputs + problem.inputs.size());
  const double rank = libraries + problem.solver_memory + 3 * to_real(learnt) * solution;
  return {.solves = problem.rows > 0 ? 0 : solves,
          .rank_memory = rank,
          .master_memory = rank + to_real(held + 3 * learnt + problem.rows) * solution +
                           an_entry * to_real(saved),
          .disk = to_real(saved + written + 2 * learnt) * solution + an_entry * to_real(saved)};
}

double forecast_seconds(const cases::Case& spec, Purpose purpose, const execution::Setup& setup) {
  if (purpose == Purpose::estimate) return forecast_seconds(spec.estimate, setup);
  if (purpose == Purpose::study) return forecast_seconds(spec.study, setup);
  return forecast_seconds(spec.tune, setup);
}

}  // namespace ensgen::commands
