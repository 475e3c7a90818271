#include <algorithm>
#include <format>
#include <iostream>
#include <optional>

#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/forecast.hpp"
#include "experiment/generators.hpp"
#include "experiment/memory.hpp"
#include "experiment/progress.hpp"
#include "fem/session.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::experiment {
namespace {

/// After the first solve, which sets up. A solver of the user's solves only once.
double timed_solve(const Case& spec, Problem& problem, const std::string& petsc_options) {
  const Matrix<double> points = spec.problem.inputs.draw(sampling::Design::sobol, spec.seed, 0, 64);
  if (!spec.problem.has_equation()) {
    const Stopwatch clock;
    try {
      problem.solve(points.row(0));
    } catch (const SolveFailure& failure) {
      for (const auto& [name, text] : failure.files())
        std::cerr << std::format("--- {}\n{}\n", name, text);
      throw SolveFailure(std::format("the trial solve failed: {}", failure.what()));
    }
    return clock.seconds();
  }
  const fem::Session session(petsc_options);
  const std::unique_ptr<Problem> own = spec.problem.make(planned_solves(Purpose::estimate));
  own->solve(points.row(0));
  const Stopwatch clock;
  std::size_t count = 0;
  do {
    own->solve(points.row(++count));
  } while (count + 1 < points.rows() && clock.seconds() < 0.1);
  return clock.seconds() / static_cast<double>(count);
}

/// For the generators, by operation counts.
double model_seconds(const Case& spec, const Problem& problem, Purpose purpose) {
  const std::size_t outputs = spec.problem.outputs;
  const auto fit = [&](const std::string& name, std::size_t size) {
    if (spec.generators.contains(name))
      return generator_named(spec, name, problem)->fit_seconds(size, outputs);
    const std::size_t learnt = std::min(size, spec.estimate.training);
    return conditional_named(spec, name, conditions_in(nullptr, spec, problem))
        ->fit_seconds(learnt, std::min(learnt, outputs));
  };
  // Eight fits, the basis and its statistics, and typically a third of what generating may take.
  const auto estimator = [&](const std::string& name, std::size_t size) {
    if (name == no_generator) return 0.0;
    const auto learnt = static_cast<double>(std::min(size, spec.estimate.training));
    const char* const likely =
        spec.problem.has_equation() ? "minimal-residual" : "gaussian-process";
    return statistics::most_folds * fit(name == automatic_generator ? likely : name, size) +
           1e-9 * learnt * learnt * static_cast<double>(outputs) + 2;
  };
  if (purpose == Purpose::estimate) return estimator(spec.estimate.generator, spec.estimate.solves);
  if (purpose == Purpose::tune) {
    return static_cast<double>((spec.tune.trials + 1) * spec.tune.folds) *
           fit(spec.tune.generator, spec.tune.size);
  }
  const StudyCase& study = spec.study;
  double seconds = 0;
  for (const std::size_t size : study.sizes) {
    for (const std::string& name : study.estimators) seconds += estimator(name, size);
    for (const std::string& name : study.generators) {
      seconds +=
          fit(name, size) + generator_named(spec, name, problem)
                                ->sample_seconds(study.generated * study.repetitions, outputs);
    }
  }
  return seconds * static_cast<double>(study.datasets);
}

}  // namespace

void check(const Invocation& invocation, farm::Farm& farm) {
  const Case spec = read_case(invocation);
  const ProblemCase& stated = spec.problem;
  std::vector<std::string> names = stated.inputs.names();
  if (names.size() > 12) names.erase(std::fill_n(names.begin() + 10, 1, "..."), names.end() - 1);

  std::optional<double> a_solve;
  std::string table;
  std::vector<std::string> refusals;
  constexpr std::string_view line = "{:<10}{:>12}{:>18}{:>16}{:>16}{:>10}\n";
  for (const Purpose purpose : {Purpose::estimate, Purpose::study, Purpose::tune}) {
    std::unique_ptr<Problem> problem;
    try {
      problem = ready_problem(spec, purpose, farm);
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
      table += std::format("{:<10}would be refused: {}\n", name_of(purpose), error.what());
      continue;
    }
    const bool timed = stated.has_equation() || (invocation.try_solve && stated.rows == 0);
    if (!a_solve)
      a_solve =
          timed ? timed_solve(spec, *problem, invocation.petsc_options) : problem->solve_seconds();
    const Forecast needs = forecast(spec, purpose);
    const bool at_most = purpose == Purpose::estimate && spec.estimate.tolerance;
    table += std::format(
        line, name_of(purpose), std::format("{}{}", at_most ? "up to " : "", needs.solves),
        duration_text(static_cast<double>(needs.solves) * *a_solve +
                      model_seconds(spec, *problem, purpose)),
        bytes_text(needs.master_memory), bytes_text(needs.rank_memory), bytes_text(needs.disk));
  }
  if (!a_solve) throw InputError(refusals.front());

  std::cout << std::format("{} is valid.\nParameters ({}): {}\nOutputs: {}\n",
                           invocation.subject.string(), stated.inputs.size(), listed(names),
                           stated.outputs);
  if (stated.snapshots) {
    const bool has_laws = std::ranges::none_of(
        stated.inputs.laws(), [](const auto& law) { return law.samples != nullptr; });
    const auto doubt =
        has_laws ? doubt_about(stated.snapshots->parameters, stated.inputs) : std::nullopt;
    std::cout << std::format("Snapshots: {}{}\n", stated.rows,
                             doubt ? ", which will give no intervals: " + *doubt : "");
  } else {
    std::cout << std::format("A solve: {:.2g} s{}\n", *a_solve,
                             stated.has_equation() || invocation.try_solve
                                 ? ""
                                 : ", by `problem.seconds`; --try runs one");
  }
  std::cout << '\n'
            << std::format(line, "roughly", "solves", "time on one core", "master's memory",
                           "another rank's", "disk")
            << table;
}

}  // namespace ensgen::experiment
