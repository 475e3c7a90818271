#include "resume/repeat.hpp"

#include "core/format.hpp"

namespace ensgen::resume {
namespace {

using execution::Solved;

Matrix<double> solutions_of(const std::vector<Solved>& solves) {
  Matrix<double> values(0, solves.front().solution.size());
  for (const Solved& solve : solves) values.append_rows(as_row(solve.solution));
  return values;
}

}  // namespace

Repeat::Repeat(const execution::Setup& setup, const std::vector<Solved>& saved,
               std::optional<double> noise)
    : setup_(&setup), comparison_(solutions_of(saved), setup.model->names().empty(), noise) {
  for (const std::size_t i : statistics::by_distinctness(solutions_of(saved)))
    saved_.push_back(saved[i]);
}

bool Repeat::try_another() {
  if (saved_.size() < 2 || comparison_.repeats() > 0) return false;
  saved_.pop_back();
  return true;
}

execution::Solve Repeat::task() const {
  return {
      .model = setup_->model_name, .parameters = saved_.back().parameters, .id = saved_.back().id};
}

statistics::Repeatability::Verdict Repeat::compare(const std::vector<double>& solution) {
  const auto [verdict, output] = comparison_.add(saved_.back().solution, solution);
  output_ = output;
  before_ = saved_.back().solution[output];
  now_ = solution[output];
  return verdict;
}

std::string Repeat::complaint(const std::string& place) const {
  const OutputNames names = setup_->model->names();
  return formatted(
      "the model has changed since the solves in {}: repeating one gave {} for {}, where it gave "
      "{} before",
      place, now_,
      names.empty() ? formatted("node {}", output_ + 1) : formatted("`{}`", names.all()[output_]),
      before_);
}

}  // namespace ensgen::resume
