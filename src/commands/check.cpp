#include <algorithm>
#include <iostream>
#include <optional>

#include "commands/commands.hpp"
#include "commands/forecast.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "execution/progress.hpp"
#include "fem/session.hpp"
#include "results/writer.hpp"
#include "sampling/randomness.hpp"

namespace ensgen::commands {
namespace {

using cases::Case;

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
Trial trial_of(const Case& spec, Model& model, const Invocation& invocation) {
  Trial trial{model.solve_seconds()};
  if (spec.problem.snapshots) {
    trial.note(spec.problem.snapshots->solutions.values());
    return trial;
  }
  const Matrix<double> points = spec.problem.inputs.draw(sampling::Design::sobol, spec.seed, 0, 64);
  if (model.is_costly()) {
    if (!invocation.try_solve) return trial;
    const Stopwatch clock;
    try {
      trial.note(model.solve(points.row(0)));
    } catch (const SolveFailure& failure) {
      for (const auto& [name, text] : failure.files())
        std::cerr << formatted("--- {}\n{}\n", name, text);
      throw SolveFailure(formatted("the trial solve failed: {}", failure.what()));
    }
    trial.seconds = clock.seconds();
    return trial;
  }
  const fem::Session session(invocation.petsc_options);
  const std::unique_ptr<Model> own = spec.problem.make(planned_solves(Purpose::estimate));
  own->solve(points.row(0));
  const Stopwatch clock;
  std::size_t count = 0;
  do {
    trial.note(own->solve(points.row(++count)));
  } while (count + 1 < points.rows() && clock.seconds() < 0.1);
  trial.seconds = clock.seconds() / to_real(count);
  return trial;
}

/// What only training would find otherwise.
void require_range(const Case& spec, Purpose purpose, const Trial& trial) {
  for (const std::string& name : generators_for(spec, purpose)) {
    if (const auto& require = spec.generators.at(name).require_range)
      require(trial.lowest, trial.highest);
  }
}

}  // namespace

void check(const Invocation& invocation, farm::Farm& farm) {
  const Case spec = cases::read_case_file(invocation.subject, invocation.overrides);
  const cases::ProblemCase& stated = spec.problem;
  std::optional<Trial> trial;
  std::string table;
  std::vector<std::string> refusals;
  constexpr std::string_view line = "{:<10}{:>12}{:>18}{:>16}{:>16}{:>10}\n";
  for (const Purpose purpose : {Purpose::estimate, Purpose::study, Purpose::tune}) {
    execution::Setup setup;
    try {
      setup = ready_setup(spec, purpose, farm);
      if (!trial) trial = trial_of(spec, *setup.model, invocation);
      require_range(spec, purpose, *trial);
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
      table += formatted("{:<10}would be refused: {}\n", name_of(purpose), error.what());
      continue;
    }
    const Forecast needs = forecast(spec, purpose);
    const bool at_most = purpose == Purpose::estimate && spec.estimate.tolerance;
    table += formatted(
        line, name_of(purpose), formatted("{}{}", at_most ? "up to " : "", needs.solves),
        execution::duration_text(to_real(needs.solves) * trial->seconds +
                                 forecast_seconds(spec, purpose, setup)),
        bytes_text(needs.master_memory), bytes_text(needs.rank_memory), bytes_text(needs.disk));
  }
  if (!trial) throw InputError(refusals.front());

  std::cout << formatted("{} is valid.\nParameters ({}): {}\nOutputs: {}\n",
                         invocation.subject.string(), stated.inputs.size(),
                         listed(abridged(stated.inputs.names())), stated.outputs);
  if (stated.snapshots) {
    const bool has_laws = std::ranges::none_of(
        stated.inputs.laws(), [](const auto& law) { return law.samples != nullptr; });
    const auto doubt =
        has_laws ? doubt_about(stated.snapshots->parameters, stated.inputs) : std::nullopt;
    std::cout << formatted("Snapshots: {}{}\n", stated.rows,
                           doubt ? ", which will give no intervals: " + *doubt : "");
  } else {
    std::cout << formatted(
        "A solve: {:.2g} s{}\n", trial->seconds,
        !stated.solver || invocation.try_solve ? "" : ", by `problem.seconds`; --try runs one");
  }
  results::print_notes(std::cout, spec.notes);
  std::cout << '\n'
            << formatted(line, "roughly", "solves", "time on one core", "master's memory",
                         "another rank's", "disk")
            << table;
}

}  // namespace ensgen::commands
