#include "experiment/solve_set.hpp"

#include <format>

#include "experiment/tasks.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::experiment {
namespace {

std::string key_of(const std::string& name, std::size_t row) {
  return std::format("{}/{}", name, row);
}

}  // namespace

Step SolveSet::step(std::size_t count) const {
  const auto request = [set = *this](std::size_t row) {
    using statistics::most_folds;
    const Seed stream = set.in_folds ? set.seed.child(row % most_folds) : set.seed;
    return solve_request(sampling::draw(set.run.spec->problem.distributions, set.design, stream,
                                        set.in_folds ? row / most_folds : row, 1)
                             .values());
  };
  return {.stage = solve_stage,
          .count = count,
          .seconds = run.problem->solve_seconds(),
          .key = [name = name](std::size_t row) { return key_of(name, row); },
          .request = request};
}

Record SolveSet::answer(std::size_t row) const { return run.journal->read(key_of(name, row)); }

Dataset SolveSet::dataset(std::size_t count) const {
  Dataset data{Matrix<double>(count, run.spec->problem.distributions.size()),
               Matrix<double>(count, run.outputs())};
  for (std::size_t row = 0; row < count; ++row) {
    const Record solved = answer(row);
    data.parameters.set_row(row, field<std::vector<double>>(solved, "parameters"));
    data.solutions.set_row(row, field<std::vector<double>>(solved, "solution"));
  }
  return data;
}

}  // namespace ensgen::experiment
