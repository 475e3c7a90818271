#include "commands/runner.hpp"

#include <iostream>

#include "core/format.hpp"
#include "report/report.hpp"
#include "results/layout.hpp"
#include "resume/migration.hpp"

namespace ensgen::commands {
namespace {

namespace file = results::file;

Session open_folder(const Invocation& invocation, const cases::Case& spec, Purpose purpose,
                    farm::Farm& farm) {
  execution::Setup setup = ready_setup(spec, purpose, farm);
  const std::filesystem::path& folder = invocation.out;
  results::require_usable(folder, spec.input_files);
  return {spec,
          std::move(setup),
          invocation.petsc_options,
          planned_solves(purpose),
          farm,
          {folder, folder / file::journal, folder / file::failed, folder / file::status}};
}

}  // namespace

Runner::Runner(const Invocation& invocation, farm::Farm& farm, Purpose purpose)
    : invocation_(invocation),
      spec_(cases::read_case_file(invocation.subject, invocation.overrides)),
      session_(open_folder(invocation, spec_, purpose, farm)) {
  const auto identity = resume::identity_of(spec_, name_of(purpose), invocation.petsc_options);
  migrate_run(session_.continuation(), identity);
  resume::claim(session_.journal(), identity, spec_);
  session_.watch_solver(true);
}

results::Writer Runner::finish(execution::LeftOut left_out) {
  return {invocation_.out,     &spec_, &executor(), invocation_.petsc_options, session_.finish(),
          std::move(left_out), clock_};
}

void conclude(const results::Writer& writer, const std::string& tables) {
  report::write_report(writer.folder);
  results::print_notes(std::cout, writer.notes);
  if (!writer.left_out.empty()) {
    std::cout << formatted("{} Their logs are in {}.\n",
                           results::left_out_warning(writer.left_out.size()),
                           (writer.folder / file::failed).string());
  }
  std::cout << formatted("Results are in {}: {}, {}, {} and {}\n", writer.folder.string(),
                         file::report, tables, file::results, file::summary);
}

}  // namespace ensgen::commands
