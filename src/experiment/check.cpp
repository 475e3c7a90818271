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
#include "sampling/randomness.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::experiment {
namespace {

/// A few solves, or the snapshots.
struct Trial {
  double seconds = 0;  // of one solve
  double lowest = 0;   // of the outputs, and 0
  double highest = 0;

  void note(std::span<const double> outputs) {
    const auto [low, high] = std::ranges::minmax(outputs);
    lowest = std::min(lowest, low);
    highest = std::max(highest, high);
  }
};

/// The time is after the first solve, which sets up. A solver of the user's solves only once.
Trial trial_of(const Case& spec, Problem& problem, const Invocation& invocation) {
  Trial trial{problem.solve_seconds()};
  if (spec.problem.snapshots) {
    trial.note(spec.problem.snapshots->solutions.values());
    return trial;
  }
  const Matrix<double> points = spec.problem.inputs.draw(sampling::Design::sobol, spec.seed, 0, 64);
  if (!spec.problem.has_equation()) {
    if (!invocation.try_solve) return trial;
    const Stopwatch clock;
    try {
      trial.note(problem.solve(points.row(0)));
    } catch (const SolveFailure& failure) {
      for (const auto& [name, text] : failure.files())
        std::cerr << std::format("--- {}\n{}\n", name, text);
      throw SolveFailure(std::format("the trial solve failed: {}", failure.what()));
    }
    trial.seconds = clock.seconds();
    return trial;
  }
  const fem::Session session(invocation.petsc_options);
  const std::unique_ptr<Problem> own = spec.problem.make(planned_solves(Purpose::estimate));
  own->solve(points.row(0));
  const Stopwatch clock;
  std::size_t count = 0;
  do {
    trial.note(own->solve(points.row(++count)));
  } while (count + 1 < points.rows() && clock.seconds() < 0.1);
  trial.seconds = clock.seconds() / static_cast<double>(count);
  return trial;
}

/// What only training would find otherwise.
void require_range(const Case& spec, Purpose purpose, const Trial& trial) {
  if (purpose == Purpose::estimate) return;
  for (const std::string& name :
       purpose == Purpose::tune ? std::vector{spec.tune.generator} : spec.study.generators) {
    if (const neural::Options* network = spec.network(name))
      network->require_range(trial.lowest, trial.highest);
  }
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
  std::optional<Trial> trial;
  std::string table;
  std::vector<std::string> refusals;
  constexpr std::string_view line = "{:<10}{:>12}{:>18}{:>16}{:>16}{:>10}\n";
  for (const Purpose purpose : {Purpose::estimate, Purpose::study, Purpose::tune}) {
    std::unique_ptr<Problem> problem;
    try {
      problem = ready_problem(spec, purpose, farm);
      if (!trial) trial = trial_of(spec, *problem, invocation);
      require_range(spec, purpose, *trial);
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
      table += std::format("{:<10}would be refused: {}\n", name_of(purpose), error.what());
      continue;
    }
    const Forecast needs = forecast(spec, purpose);
    const bool at_most = purpose == Purpose::estimate && spec.estimate.tolerance;
    table += std::format(
        line, name_of(purpose), std::format("{}{}", at_most ? "up to " : "", needs.solves),
        duration_text(static_cast<double>(needs.solves) * trial->seconds +
                      model_seconds(spec, *problem, purpose)),
        bytes_text(needs.master_memory), bytes_text(needs.rank_memory), bytes_text(needs.disk));
  }
  if (!trial) throw InputError(refusals.front());

  std::cout << std::format("{} is valid.\nParameters ({}): {}\nOutputs: {}\n",
                           invocation.subject.string(), stated.inputs.size(),
                           listed(abridged(stated.inputs.names())), stated.outputs);
  if (stated.snapshots) {
    const bool has_laws = std::ranges::none_of(
        stated.inputs.laws(), [](const auto& law) { return law.samples != nullptr; });
    const auto doubt =
        has_laws ? doubt_about(stated.snapshots->parameters, stated.inputs) : std::nullopt;
    std::cout << std::format("Snapshots: {}{}\n", stated.rows,
                             doubt ? ", which will give no intervals: " + *doubt : "");
  } else {
    std::cout << std::format("A solve: {:.2g} s{}\n", trial->seconds,
                             stated.has_equation() || invocation.try_solve
                                 ? ""
                                 : ", by `problem.seconds`; --try runs one");
  }
  print_notes(std::cout, spec.notes);
  std::cout << '\n'
            << std::format(line, "roughly", "solves", "time on one core", "master's memory",
                           "another rank's", "disk")
            << table;
}

}  // namespace ensgen::experiment
