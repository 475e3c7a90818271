#include <format>
#include <iostream>

#include <nlohmann/json.hpp>

#include "experiment/commands.hpp"
#include "experiment/estimate_output.hpp"
#include "sampling/randomness.hpp"

namespace ensgen::experiment {

void estimate(const Invocation& invocation, farm::Farm& farm) {
  Runner runner(invocation, farm, Purpose::estimate);
  const Case& spec = runner.spec();
  const SolveSet set = estimator_solves(runner.run(), "estimate", spec.seed.child("estimate"));

  const std::optional<std::string> doubt =
      spec.problem.snapshots ? doubt_about(spec.problem.snapshots->parameters, spec.problem.inputs)
                             : std::nullopt;
  EstimateCase wanted = spec.estimate;
  if (doubt) {
    // Plain sampling would describe the rows, and a generator at least aims at the distribution.
    if (wanted.generator == automatic_generator) wanted.generator = "gaussian-process";
    wanted.tolerance.reset();
  }
  Estimate found = run_estimator(set, wanted);
  if (doubt) {
    found.withhold_intervals(std::format(
        "The rows are not random draws from the distribution: {}. So there are no intervals, and "
        "the values may be biased.",
        *doubt));
  }

  const std::string tables = write_estimate(runner, set, found);
  print_estimate(std::cout, spec, found);
  runner.conclude(summary_of(spec, found), tables);
  if (!found.withheld.empty() && spec.estimate.tolerance)
    throw Shortfall("without intervals, no tolerance can be met");
  if (found.limit != Estimate::Limit::nothing) {
    throw Shortfall(std::format(
        "the half-width of the mean is {:.2e}, above the tolerance of {:g}; raise `estimate.{}` "
        "and run the same command to go on",
        found.halfwidth, spec.estimate.tolerance.value_or(0),
        found.limit == Estimate::Limit::solves ? "solves" : "generated"));
  }
}

}  // namespace ensgen::experiment
