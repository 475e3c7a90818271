#include <format>
#include <iostream>

#include "experiment/commands.hpp"
#include "experiment/gpus.hpp"
#include "experiment/run_folder.hpp"
#include "experiment/study_errors.hpp"
#include "experiment/study_output.hpp"
#include "experiment/study_work.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

void study(const Invocation& invocation, farm::Farm& farm) {
  // Not the true number: a study that is extended must go on with the solver that it began with.
  constexpr std::size_t planned_solves = 10'000;

  const Stopwatch clock;
  const Case spec = read_case(invocation);
  const std::unique_ptr<Problem> problem = spec.problem.make(planned_solves);
  check_device(spec, farm);
  check_quantities(spec, *problem);
  RunFolder folder(invocation, "study", spec);

  farm.brief(briefing(spec, invocation.petsc_options, planned_solves));
  Plan plan(farm, folder.journal());
  const StudyWork work({&spec, problem.get(), &folder.journal(), &plan});
  const StudyErrors errors = gather_errors(work);
  const std::vector<Stage> stages = plan.finish();

  write_results(folder.results(), work, errors, invocation.petsc_options);
  write_errors(folder.errors(), spec.study, errors);
  write_study_summary(folder.summary(), spec.study, errors, stages, clock.seconds());
  print_errors(std::cout, spec.study, errors);
  std::cout << std::format("Results are in {}: errors.csv, results.h5 and summary.json\n",
                           invocation.out.string());
}

}  // namespace ensgen::experiment
