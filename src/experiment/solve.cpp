#include <algorithm>
#include <bit>
#include <cstdlib>
#include <format>
#include <iostream>

#include <boost/algorithm/string/join.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/failures.hpp"
#include "experiment/memory.hpp"
#include "experiment/model_check.hpp"
#include "experiment/plan.hpp"
#include "experiment/run_folder.hpp"
#include "experiment/tasks.hpp"
#include "fem/session.hpp"
#include "store/column_names.hpp"
#include "store/csv_reader.hpp"
#include "store/ensemble_file.hpp"
#include "store/files.hpp"
#include "store/overwriting.hpp"

namespace ensgen::experiment {
namespace {

/// A column D5 beside a case with four blocks means that the two do not belong together.
void refuse_surplus_parameters(const store::TextTable& table, const std::string& file,
                               const ProblemCase& problem) {
  const std::vector<std::string>& names = problem.inputs.names();
  const auto letters = [](const std::string& name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  const std::string series = letters(folded(names.back()));
  for (const std::string& written : table.names()) {
    const std::string column = store::stem_of(written);
    const auto is_it = [&](const std::string& name) { return store::stem_of(name) == column; };
    if (series.size() == names.back().size() || letters(column) != series || series == column ||
        std::ranges::any_of(names, is_it) ||
        std::ranges::any_of(problem.constants, is_it, &Constant::name)) {
      continue;
    }
    throw InputError(std::format("{} has the column {}, but the case's last parameter is {}", file,
                                 written, names.back()));
  }
}

/// The solver would not get the column's values.
void refuse_varied_constants(const store::TextTable& table, const std::string& file,
                             const std::vector<Constant>& constants) {
  for (const auto& [name, place, value] : constants) {
    const std::vector<std::size_t> columns = store::match_columns({&name, 1}, table.names())[0];
    if (columns.size() != 1 || std::ranges::count(table.wanted(), columns[0]) > 0) continue;
    const auto all_are = [](const auto& cells, const auto& one) {
      return std::ranges::count(cells, one) == std::ssize(cells);
    };
    if (std::holds_alternative<double>(value)
            ? all_are(table.numbers(columns).column(0), std::get<double>(value))
            : all_are(table.texts(columns[0]), std::get<std::string>(value))) {
      continue;
    }
    throw InputError(
        std::format("{} has other values of `{}`, which the case holds constant", file, name));
  }
}

Matrix<double> read_parameters(const std::filesystem::path& path, Case& spec,
                               const Problem& problem) {
  const std::vector<std::string>& names = spec.problem.inputs.names();
  if (names.empty()) return {1, 0};  // There is one solution.
  const std::string text = store::read_text(path);
  const store::TextTable table(text, path, names);
  refuse_surplus_parameters(table, path, spec.problem);
  refuse_varied_constants(table, path, spec.problem.constants);
  std::ranges::copy(table.notes(), back_inserter(spec.notes));
  Matrix<double> values = table.numbers();
  for (std::size_t i = 0; i < values.rows(); ++i) {
    try {
      problem.check(values.row(i));
    } catch (const InputError& error) {
      throw InputError(std::format("{}:{}: {}", path.string(), table.lines()[i], error.what()));
    }
  }
  return values;
}

}  // namespace

void solve(const Invocation& invocation, farm::Farm& farm) {
  Case spec = read_case(invocation);
  const store::EnsembleFile output(invocation.out);
  spec.input_files.insert(spec.input_files.end(), {invocation.subject, invocation.parameters});
  store::require_not_an_input(invocation.out, spec.input_files);
  store::require_not_a_result(invocation.out);
  require_memory(spec.problem.solver_memory,
                 std::format("a solve on {} nodes", spec.problem.outputs));
  const std::unique_ptr<Problem> problem = spec.problem.make(0);
  const Matrix<double> parameters = read_parameters(invocation.parameters, spec, *problem);
  require_memory(output.memory(parameters.rows(), spec.problem.outputs),
                 "an output in CSV, unlike one in HDF5,");

  // The journal lasts until the output is whole. Its keys stand for the problem and the values, so
  // a continued run reuses just those rows that have not changed.
  const std::filesystem::path journal_path = invocation.out.string() + ".journal";
  store::Journal journal(journal_path);
  const std::string files =
      spec.data.empty() ? "" : std::to_string(static_cast<std::uint64_t>(spec.digest_of_data()));
  const std::string seedless = spec.identity().substr(0, spec.identity().rfind("seed = "));
  const Seed problem_hash =
      Seed(0).child(files + seedless).child(fem::effective_options(invocation.petsc_options));
  const std::filesystem::path failed = invocation.out.string() + ".failed";
  Failures failures(failed, true);
  const auto key = [&](std::size_t row) {
    Seed hash = problem_hash;
    for (const double value : parameters.row(row))
      hash = hash.child(std::bit_cast<std::uint64_t>(value));
    return std::format("{}/{:016x}", row + 1, hash.bits());
  };

  farm.brief(briefing(spec, invocation.petsc_options, parameters.rows()));
  Plan plan(farm, journal);
  const auto is_a_row = [&](const std::string& stored) {
    const std::size_t row = std::strtoull(stored.c_str(), nullptr, 10) - 1;
    return row < parameters.rows() && stored == key(row);
  };
  ModelCheck model_check(spec, journal, plan, {journal_path, failed, is_a_row});
  Step step{
      .stage = solve_stage,
      .count = parameters.rows(),
      .seconds = problem->solve_seconds(),
      .key = key,
      .request = [&](std::size_t row) { return solve_request(parameters.row(row), row + 1); }};
  if (!spec.problem.has_equation()) {
    step.vet = [&](std::size_t row, const Bytes& answer) {
      return failures.vet(std::format("row/{}", row + 1), answer);
    };
  }
  plan.add(std::move(step));
  try {
    plan.run();
    model_check.finish();
    plan.finish();
  } catch (const std::exception&) {
    if (!has_work(journal)) std::filesystem::remove(journal_path);
    throw;
  }

  const std::size_t nodes = problem->coordinates().rows();
  const auto solution = [&](std::size_t row) {
    return field<std::vector<double>>(journal.read(key(row)), "solution");
  };
  const auto given = [&](std::size_t row) {
    return std::vector(parameters.row(row).begin(), parameters.row(row).end());
  };
  std::ranges::copy(model_check.notes(), back_inserter(spec.notes));
  Record attributes{{"case", spec.resolved}, {"petsc_options", invocation.petsc_options}};
  if (!spec.notes.empty()) attributes.emplace("notes", boost::join(spec.notes, "\n"));
  output.write(places_of(spec, *problem), {parameters.rows(), nodes, solution},
               {parameters.rows(), parameters.columns(), given}, spec.problem.inputs.names(),
               attributes);
  std::filesystem::remove(journal_path);
  print_notes(std::cout, spec.notes);
  std::cout << std::format("Wrote {} solutions of {} nodes to {}\n", parameters.rows(), nodes,
                           invocation.out.string());
}

}  // namespace ensgen::experiment
