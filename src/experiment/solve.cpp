#include <algorithm>
#include <bit>
#include <format>
#include <iostream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/plan.hpp"
#include "experiment/tasks.hpp"
#include "fem/session.hpp"
#include "store/csv_reader.hpp"
#include "store/ensemble_file.hpp"

namespace ensgen::experiment {
namespace {

/// A column D5 beside a case with four blocks means that the two do not belong together.
void refuse_surplus_parameters(const store::NumberTable& table, const std::string& file,
                               const std::vector<std::string>& names) {
  const auto stem = [](const std::string& name) {
    return folded(name.substr(0, name.find_last_not_of("0123456789") + 1));
  };
  const auto is_parameter = [&](const std::string& column) {
    return stem(column).size() < column.size() && stem(column) == stem(names.back());
  };
  if (std::cmp_greater(std::ranges::count_if(table.header, is_parameter), names.size())) {
    throw InputError(std::format("{} has the columns {}, but the case's last parameter is {}", file,
                                 listed(table.header), names.back()));
  }
}

Matrix<double> read_parameters(const std::filesystem::path& path, const Problem& problem) {
  const std::vector<std::string> names = problem.parameter_names();
  store::NumberTable table = store::read_columns(store::read_text(path), path.string(), names);
  refuse_surplus_parameters(table, path.string(), names);
  for (std::size_t i = 0; i < table.values.rows(); ++i) {
    try {
      problem.check(table.values.row(i));
    } catch (const InputError& error) {
      throw InputError(std::format("{}:{}: {}", path.string(), table.lines[i], error.what()));
    }
  }
  return std::move(table.values);
}

}  // namespace

void solve(const Invocation& invocation, farm::Farm& farm) {
  const Case spec = read_case(invocation);
  const store::EnsembleFile output(invocation.out);
  if (std::error_code absent; equivalent(invocation.out, invocation.parameters, absent)) {
    throw InputError(
        std::format("--out {} would overwrite the parameters", invocation.out.string()));
  }
  const std::unique_ptr<Problem> problem = spec.problem.make(0);
  const Matrix<double> parameters = read_parameters(invocation.parameters, *problem);

  // The journal lasts until the output is whole. Its keys stand for the problem and the values, so
  // a continued run reuses just those rows that have not changed.
  const std::filesystem::path journal_path = invocation.out.string() + ".journal";
  store::Journal journal(journal_path);
  const Seed problem_hash =
      Seed(0).child(spec.lines("problem.")).child(fem::effective_options(invocation.petsc_options));
  const auto key = [&](std::size_t row) {
    Seed hash = problem_hash;
    for (const double value : parameters.row(row))
      hash = hash.child(std::bit_cast<std::uint64_t>(value));
    return std::format("{}/{:016x}", row + 1, hash.bits());
  };

  farm.brief(briefing(spec, invocation.petsc_options, parameters.rows()));
  Plan plan(farm, journal);
  plan.add({.stage = solve_stage,
            .count = parameters.rows(),
            .seconds = problem->solve_seconds(),
            .key = key,
            .request = [&](std::size_t row) { return solve_request(parameters.row(row)); }});
  try {
    plan.run();
    plan.finish();
  } catch (const std::exception&) {
    if (journal.size() == 0) std::filesystem::remove(journal_path);
    throw;
  }

  const std::size_t nodes = problem->coordinates().rows();
  const auto solution = [&](std::size_t row) {
    return field<std::vector<double>>(journal.read(key(row)), "solution");
  };
  const auto given = [&](std::size_t row) {
    return std::vector(parameters.row(row).begin(), parameters.row(row).end());
  };
  output.write(problem->coordinates(), {parameters.rows(), nodes, solution},
               {parameters.rows(), parameters.columns(), given}, {{"case", spec.resolved}});
  std::filesystem::remove(journal_path);
  std::cout << std::format("Wrote {} solutions of {} nodes to {}\n", parameters.rows(), nodes,
                           invocation.out.string());
}

}  // namespace ensgen::experiment
