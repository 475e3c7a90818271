#include <iostream>
#include <map>

#include <boost/algorithm/string/join.hpp>

#include "case/parameter_table.hpp"
#include "commands/commands.hpp"
#include "commands/session.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "results/layout.hpp"
#include "results/writer.hpp"
#include "resume/migration.hpp"
#include "store/overwriting.hpp"

namespace ensgen::commands {
namespace {

/// A row that is given again is solved again, since a noisy solver answers differently.
std::vector<execution::Solve> tasks_for(const Matrix<double>& parameters,
                                        const std::string& model) {
  std::vector<execution::Solve> tasks;
  std::map<std::vector<double>, std::size_t> seen;
  for (std::size_t row = 0; row < parameters.rows(); ++row) {
    const std::vector<double> values(parameters.row(row).begin(), parameters.row(row).end());
    tasks.push_back({model, values, seen[values]++, row + 1});
  }
  return tasks;
}

}  // namespace

void solve(const Invocation& invocation, farm::Farm& farm) {
  cases::Case spec = cases::read_case_file(invocation.subject, invocation.overrides);
  const store::EnsembleFile output(invocation.out);
  spec.input_files.push_back(invocation.parameters);
  store::require_not_an_input(invocation.out, spec.input_files);
  results::require_not_a_result(invocation.out);
  const std::size_t outputs = spec.problem.outputs;
  require_memory(spec.problem.solver_memory, formatted("a solve on {} nodes", outputs));
  execution::Setup setup = spec.setup(0);
  const Matrix<double> parameters = read_parameter_table(invocation.parameters, spec, *setup.model);
  const std::size_t count = parameters.rows();
  require_memory(output.memory(count, outputs), "an output in CSV, unlike one in HDF5,");

  // The journal lasts until the output is whole. It may have solves of other cases, so the model's
  // name stands for this one.
  const Seed model = resume::model_digest(spec, invocation.petsc_options);
  setup.model_name = formatted("{:016x}", model.bits());
  const std::vector<execution::Solve> tasks = tasks_for(parameters, setup.model_name);
  const std::string journal = invocation.out.string() + ".journal";
  Session session(spec, setup, invocation.petsc_options, count, farm,
                  {journal, journal, invocation.out.string() + ".failed"});
  migrate_rows(session.continuation(), tasks, model);
  session.watch_solver(false);
  const auto answers = add_solves(
      session.executor(), count, [&](std::size_t row) { return tasks[row]; },
      [](std::size_t row) { return formatted("row/{}", row + 1); });
  std::vector<std::string> notes;
  try {
    session.executor().run();
    notes = session.finish();
  } catch (const std::exception&) {
    if (!resume::has_work(session.journal())) std::filesystem::remove(journal);
    throw;
  }

  Record attributes{{"case", spec.resolved}, {"petsc_options", invocation.petsc_options}};
  if (!notes.empty()) attributes.emplace("notes", boost::join(notes, "\n"));
  output.write(
      results::places_of(*setup.model),
      {count, outputs, [&](std::size_t row) { return answers[row].solution; }},
      {count, parameters.columns(), [&](std::size_t row) { return tasks[row].parameters; }},
      setup.inputs.names(), attributes);
  std::filesystem::remove(journal);
  results::print_notes(std::cout, notes);
  std::cout << formatted("Wrote {} solutions of {} nodes to {}\n", count, outputs,
                         invocation.out.string());
}

}  // namespace ensgen::commands
