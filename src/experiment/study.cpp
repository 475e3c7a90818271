#include <iostream>

#include <nlohmann/json.hpp>

#include "experiment/commands.hpp"
#include "experiment/runner.hpp"
#include "experiment/study_output.hpp"

namespace ensgen::experiment {

void study(const Invocation& invocation, farm::Farm& farm) {
  Runner runner(invocation, farm, Purpose::study);
  const StudyWork work(runner.run());
  const StudyErrors errors = gather_errors(work);

  runner.write_results([&](store::Hdf5Writer& file) { write_study(file, work, errors); });
  store::write_csv(runner.folder().errors(),
                   work.run().failures->marked(errors_table(runner.spec(), errors)));
  print_errors(std::cout, runner.spec(), errors);
  runner.conclude(summary_of(runner.spec(), errors), "errors.csv");
}

}  // namespace ensgen::experiment
