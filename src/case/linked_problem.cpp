#include "case/linked_problem.hpp"

#include "case/solver_problem.hpp"

namespace ensgen::cases {

std::function<std::unique_ptr<Problem>()>& linked_problem() {
  static std::function<std::unique_ptr<Problem>()> make;
  return make;
}

ProblemCase read_linked(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ProblemCase result = read_solver_inputs(root, files, false);
  double seconds = 0;
  const Record shape = files.content("linked", [&] {
    if (!linked_problem()) {
      problem.refuse("kind",
                     "is \"linked\", which is for a program of your own that calls ensgen::run");
    }
    const std::unique_ptr<Problem> own = linked_problem()();
    seconds = own->solve_seconds();
    return Record{{"coordinates", own->coordinates()}};
  });
  const auto& places = field<Matrix<double>>(shape, "coordinates");
  if (places.rows() == 0 || places.columns() > 3) {
    problem.refuse(
        "kind",
        "needs a problem whose coordinates have a row for each output, and at most three columns");
  }
  const OutputNames names =
      places.columns() > 0 ? OutputNames() : output_names(problem, places.rows());
  const auto make_solver = [] {
    return [own = std::shared_ptr<Problem>()](std::span<const double> values,
                                              const Evaluation& evaluation) mutable {
      if (!own) own = linked_problem()();
      return own->solve(values, evaluation);
    };
  };
  add_solver(result, problem, names, make_solver, places, seconds);
  return result;
}

}  // namespace ensgen::cases
