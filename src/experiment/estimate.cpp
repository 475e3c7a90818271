#include <format>
#include <iostream>

#include "core/error.hpp"
#include "experiment/commands.hpp"
#include "experiment/estimate_output.hpp"
#include "experiment/estimator.hpp"
#include "experiment/gpus.hpp"
#include "experiment/run_folder.hpp"

namespace ensgen::experiment {

void estimate(const Invocation& invocation, farm::Farm& farm) {
  // Not the true number: a budget that is raised must go on with the solver that it began with.
  constexpr std::size_t planned_solves = 128;

  const Stopwatch clock;
  const Case spec = read_case(invocation);
  const std::unique_ptr<Problem> problem = spec.problem.make(planned_solves);
  check_device(spec, farm);
  check_quantities(spec, *problem);
  RunFolder folder(invocation, "estimate", spec);

  farm.brief(briefing(spec, invocation.petsc_options, planned_solves));
  Plan plan(farm, folder.journal());
  const SolveSet set = estimator_solves({&spec, problem.get(), &folder.journal(), &plan},
                                        "estimate", spec.seed.child("estimate"));
  const Estimate found = run_estimator(set, spec.estimate);
  const std::vector<Stage> stages = plan.finish();

  write_estimate(folder, set, found, invocation.petsc_options);
  write_estimate_summary(folder, spec.estimate, found, stages, clock.seconds());
  print_estimate(std::cout, spec.estimate, found);
  std::cout << std::format(
      "Results are in {}: statistics.csv, quantities.csv, results.h5 and summary.json\n",
      invocation.out.string());
  if (found.limit != Estimate::Limit::nothing) {
    throw Shortfall(std::format(
        "the half-width of the mean is {:.2e}, above the tolerance of {:g}; raise `estimate.{}` "
        "and run the same command to go on",
        found.halfwidth, spec.estimate.tolerance.value_or(0),
        found.limit == Estimate::Limit::solves ? "solves" : "generated"));
  }
}

}  // namespace ensgen::experiment
