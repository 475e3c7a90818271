// The commands that fill a run's folder.

#include <iostream>

#include "commands/commands.hpp"
#include "commands/runner.hpp"
#include "core/format.hpp"
#include "results/estimate.hpp"
#include "results/layout.hpp"
#include "results/study.hpp"
#include "results/tuning.hpp"

namespace ensgen::commands {

void estimate(const Invocation& invocation, farm::Farm& farm) {
  using Limit = estimate::Estimate::Limit;
  Runner runner(invocation, farm, Purpose::estimate);
  const estimate::Options& options = runner.spec().estimate;
  const estimate::Estimate found = estimate::estimate(options, runner.executor());
  const results::Writer writer = runner.finish(found.left_out);
  const std::string tables = write_estimate(writer, found);
  results::print_estimate(std::cout, options, found);
  conclude(writer, tables);

  if (!options.tolerance) return;
  if (!found.withheld.empty()) throw Shortfall("without intervals, no tolerance can be met");
  if (found.limit == Limit::nothing) return;
  throw Shortfall(formatted(
      "the half-width of the mean is {:.2e}, above the tolerance of {:g}; raise `estimate.{}` and "
      "run the same command to go on",
      found.halfwidth, *options.tolerance, found.limit == Limit::solves ? "solves" : "generated"));
}

void study(const Invocation& invocation, farm::Farm& farm) {
  Runner runner(invocation, farm, Purpose::study);
  const study::Study found = study::study(runner.spec().study, runner.executor());
  const results::Writer writer = runner.finish(found.left_out);
  write_study(writer, found);
  print_study(std::cout, writer, found);
  conclude(writer, results::file::errors);
}

void tune(const Invocation& invocation, farm::Farm& farm) {
  Runner runner(invocation, farm, Purpose::tune);
  const tuning::Options& options = runner.spec().tune;
  const tuning::Tuning found = tuning::tune(options, runner.executor());
  const results::Writer writer = runner.finish(found.dataset.left_out(options.size));
  write_tuning(writer, found);
  results::print_tuning(std::cout, runner.spec(), found);
  conclude(writer,
           formatted("{}, {} for `ensgen study`", results::file::trials, results::file::tuned));
}

}  // namespace ensgen::commands
