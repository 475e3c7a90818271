#include <iostream>

#include "commands/commands.hpp"
#include "core/format.hpp"
#include "report/report.hpp"
#include "results/finished_run.hpp"
#include "results/layout.hpp"
#include "results/residuals.hpp"

namespace ensgen::commands {

void residual(const Invocation& invocation, farm::Farm& /*farm*/) {
  namespace file = results::file;
  const results::FinishedRun run(invocation.subject, invocation.overrides);
  const execution::Setup setup = run.spec().setup(0);
  training::ResidualAnalysis analysis(setup);
  for (const auto& id : run.choose(invocation.generator, invocation.size, invocation.dataset)) {
    training::LoadedGenerator loaded(setup, results::read_generator(run.file(), id),
                                     run.spec().estimate.generated_design);
    analysis.add(id.generator, loaded, run.solves_of(id));
    results::print_residuals(std::cout, id, analysis);
  }
  results::write_residuals(invocation.subject, analysis);
  report::write_report(invocation.subject);
  std::cout << formatted("Figures are RMS over samples. Results are in {}: {}, {} and {}\n",
                         invocation.subject.string(), file::report, file::residual_samples,
                         file::latent_residuals);
}

}  // namespace ensgen::commands
