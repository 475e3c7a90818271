#include <algorithm>
#include <bit>
#include <format>
#include <iostream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/failures.hpp"
#include "experiment/memory.hpp"
#include "experiment/plan.hpp"
#include "experiment/run_folder.hpp"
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

Matrix<double> read_parameters(const std::filesystem::path& path,
                               const std::vector<std::string>& names, const Problem& problem) {
  if (names.empty()) return {1, 0};  // There is one solution.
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
  require_memory(spec.problem.solver_memory,
                 std::format("a solve on {} nodes", spec.problem.outputs));
  const std::unique_ptr<Problem> problem = spec.problem.make(0);
  const Matrix<double> parameters =
      read_parameters(invocation.parameters, spec.problem.inputs.names(), *problem);
  require_memory(output.memory(parameters.rows(), spec.problem.outputs),
                 "an output in CSV, unlike one in HDF5,");

  // The journal lasts until the output is whole. Its keys stand for the problem and the values, so
  // a continued run reuses just those rows that have not changed.
  const std::filesystem::path journal_path = invocation.out.string() + ".journal";
  store::Journal journal(journal_path);
  const std::string files = spec.data.empty() ? "" : std::to_string(digest_of(encode(spec.data)));
  const std::string seedless = spec.identity().substr(0, spec.identity().rfind("seed = "));
  const Seed problem_hash =
      Seed(0).child(files + seedless).child(fem::effective_options(invocation.petsc_options));
  const std::filesystem::path failed = invocation.out.string() + ".failed";
  Failures failures(failed, true);
  const Record model{{"model", static_cast<std::int64_t>(spec.problem.model.value_or(0))}};
  if (journal.contains("model") && journal.read("model") != model) {
    require_same_model(spec.problem, failed, journal_path.string());
  }
  if (spec.problem.model) journal.append("model", encode(model));
  const auto key = [&](std::size_t row) {
    Seed hash = problem_hash;
    for (const double value : parameters.row(row))
      hash = hash.child(std::bit_cast<std::uint64_t>(value));
    return std::format("{}/{:016x}", row + 1, hash.bits());
  };

  farm.brief(briefing(spec, invocation.petsc_options, parameters.rows()));
  Plan plan(farm, journal);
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
    plan.finish();
  } catch (const std::exception&) {
    if (journal.size() == (spec.problem.model ? 1 : 0)) std::filesystem::remove(journal_path);
    throw;
  }

  const std::size_t nodes = problem->coordinates().rows();
  const auto solution = [&](std::size_t row) {
    return field<std::vector<double>>(journal.read(key(row)), "solution");
  };
  const auto given = [&](std::size_t row) {
    return std::vector(parameters.row(row).begin(), parameters.row(row).end());
  };
  output.write(places_of(spec, *problem), {parameters.rows(), nodes, solution},
               {parameters.rows(), parameters.columns(), given}, {{"case", spec.resolved}});
  std::filesystem::remove(journal_path);
  std::cout << std::format("Wrote {} solutions of {} nodes to {}\n", parameters.rows(), nodes,
                           invocation.out.string());
}

}  // namespace ensgen::experiment
