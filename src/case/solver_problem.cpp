#include "case/solver_problem.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "mesh/mesh.hpp"

namespace ensgen::cases {
namespace {

/// Reads a quantity that is one output, by its name or its number from 1.
QuantityReader output_reader(OutputNames names, std::size_t count) {
  return [names = std::move(names), count](Settings& table) {
    table.choice("kind", "output", {"output"});
    QuantitySpec spec{.kind = QuantitySpec::Kind::output};
    if (names.empty() || table.is_number("output")) {
      spec.output = table.count("output", required, {1, count}) - 1;
    } else {
      const Settings::Names all = names.all();
      spec.output = std::ranges::find(all, table.choice("output", required, all)) - all.begin();
    }
    return spec;
  };
}

/// The nodes a side, if these are the nodes of a built-in mesh.
std::size_t side_of(const Matrix<double>& points) {
  if (points.columns() < 2) return 0;
  const auto side = static_cast<std::size_t>(
      std::lround(std::pow(to_real(points.rows()), 1 / to_real(points.columns()))));
  return side > 1 && mesh::unit_box(side - 1, points.columns()).coordinates == points ? side : 0;
}

}  // namespace

OutputNames output_names(Settings& problem, std::size_t count) {
  OutputNames names =
      problem.has("outputs") ? read_outputs(problem, "output_") : OutputNames("output_", count);
  if (names.size() != count || count == 0) {
    problem.refuse("outputs",
                   formatted("has {}, but the model gives {} numbers", names.size(), count));
  }
  return names;
}

std::vector<double> with_constants(std::span<const double> inputs,
                                   const std::vector<Constant>& constants) {
  std::vector<double> all(inputs.begin(), inputs.end());
  for (const auto& [name, place, value] : constants) {
    const double* const number = std::get_if<double>(&value);
    all.insert(all.begin() + narrow<int>(place), number != nullptr ? *number : 0);
  }
  return all;
}

OutputNames read_outputs(Settings& problem, const std::string& stem) {
  if (problem.is_number("outputs"))
    return {stem, problem.count("outputs", required, {1, most_outputs})};
  Settings::Names names = problem.texts("outputs", required);
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) problem.refuse("outputs", formatted("has `{}` twice", name));
  }
  if (names.empty()) problem.refuse("outputs", "needs at least one name");
  return OutputNames(std::move(names));
}

std::optional<double> read_timeout(Settings& problem) {
  if (!problem.has("timeout")) return std::nullopt;
  return problem.real("timeout", required, {.min = 1e-3, .max = 1e9});
}

void describe_outputs(ProblemCase& result, external::BlackBox& box) {
  box.grid_side = side_of(box.coordinates);
  result.outputs = box.coordinates.rows();
  result.has_named_outputs = !box.names.empty();
  result.lies_on_a_mesh = box.grid_side > 0;
  result.read_quantity = output_reader(box.names, result.outputs);
}

ProblemCase read_solver_inputs(Settings& root, CaseFiles& files, bool takes_text) {
  auto [uncertain, constants] = read_parameters(root, true);
  for (const Constant& constant : constants) {
    if (takes_text || std::holds_alternative<double>(constant.value)) continue;
    root.refuse("parameter",
                formatted("gives `{}` a text, which only a command takes", constant.name));
  }
  return {.inputs = read_inputs(root, std::move(uncertain), files),
          .constants = std::move(constants)};
}

UserSolver& add_solver(ProblemCase& result, Settings& problem, const OutputNames& names,
                       const std::function<external::Solver()>& make_solver,
                       const Matrix<double>& places, double usual_seconds) {
  external::BlackBox box{.coordinates = names.empty() ? places : Matrix<double>(names.size(), 0),
                         .retries = problem.count("retries", 1, {0, 100}),
                         .seconds = problem.real("seconds", usual_seconds, {.min = 0, .max = 1e9}),
                         .names = names};
  describe_outputs(result, box);
  result.make = [=, constants = result.constants](std::size_t) {
    external::BlackBox own = box;
    own.solver = [constants, solver = make_solver()](std::span<const double> inputs,
                                                     const Evaluation& evaluation) {
      return solver(with_constants(inputs, constants), evaluation);
    };
    return make_model(std::move(own));
  };

  UserSolver& solver = result.solver.emplace();
  solver.leaves_out_failures =
      problem.choice("on_failure", "stop", {"stop", "leave-out"}) != "stop";
  solver.same_model = problem.flag("same_model", false);
  if (problem.has("noise")) solver.noise = problem.real("noise", required, non_negative);
  return solver;
}

}  // namespace ensgen::cases
