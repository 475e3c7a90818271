#include "experiment/solve_set.hpp"

#include <algorithm>
#include <format>

#include "experiment/tasks.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::experiment {
namespace {

/// A stored run on a Gmsh mesh is recognised by a repeated solve, which shows no change of samples.
void require_same_samples(const SolveSet& set, std::size_t row, const Record& saved) {
  const std::vector<sampling::Distribution>& laws = set.run.spec->problem.inputs.laws();
  if (std::ranges::none_of(laws, [](const auto& law) { return law.samples != nullptr; })) return;
  const Record asked = set.request(row);
  for (std::size_t j = 0; j < laws.size(); ++j) {
    const auto value = [j](const Record& in) {
      return field<std::vector<double>>(in, "parameters")[j];
    };
    if (laws[j].samples && value(asked) != value(saved))
      throw InputError("the saved solves were drawn from other samples; choose another --out");
  }
}

}  // namespace

std::string SolveSet::key(std::size_t row) const { return std::format("{}/{}", name, row); }

Record SolveSet::request(std::size_t row) const {
  using statistics::most_folds;
  const ProblemCase& problem = run.spec->problem;
  const Seed stream = in_folds ? seed.child(row % most_folds) : seed;
  Record asked = solve_request(
      problem.inputs.draw(design, stream, in_folds ? row / most_folds : row, 1).values(),
      first_id + row);
  if (problem.leaves_out_failures)
    asked.emplace("seed", seed_value(seed.child("instead").child(row)));
  return asked;
}

Step SolveSet::step(std::size_t count) const {
  using enum ProblemCase::Source;
  const ProblemCase::Source source = run.spec->problem.source;
  Step step{.stage = solve_stage,
            .count = source == snapshots ? 0 : count,
            .seconds = run.problem->solve_seconds(),
            .key = std::bind_front(&SolveSet::key, *this),
            .request = std::bind_front(&SolveSet::request, *this)};
  if (source == solver) {
    step.vet = [set = *this](std::size_t row, const Bytes& answer) {
      return set.run.failures->vet(set.key(row), answer);
    };
  }
  return step;
}

Record SolveSet::answer(std::size_t row) const {
  if (const auto& table = run.spec->problem.snapshots) {
    const std::size_t i = sampling::permuted(row, table->solutions.rows(), seed);
    const auto copy = [](std::span<const double> values) {
      return std::vector(values.begin(), values.end());
    };
    return {{"parameters", copy(table->parameters.row(i))},
            {"solution", copy(table->solutions.row(i))}};
  }
  Record saved = run.journal->read(key(row));
  run.failures->note(key(row), saved);
  if (run.spec->problem.mesh) require_same_samples(*this, row, saved);
  return saved;
}

Dataset SolveSet::dataset(std::size_t count) const {
  Dataset data{Matrix<double>(count, run.spec->problem.inputs.size()),
               Matrix<double>(count, run.outputs())};
  for (std::size_t row = 0; row < count; ++row) {
    const Record solved = answer(row);
    data.parameters.set_row(row, field<std::vector<double>>(solved, "parameters"));
    data.solutions.set_row(row, field<std::vector<double>>(solved, "solution"));
  }
  return data;
}

}  // namespace ensgen::experiment
