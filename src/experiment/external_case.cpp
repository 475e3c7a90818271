// The readers for UM-Bridge servers and linked solvers, and what they share with the others.

#include "experiment/external_case.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "external/umbridge.hpp"
#include "statistics/repeatability.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t most_outputs = 10'000'000;

/// For a solver that tells their number.
OutputNames output_names(Settings& problem, std::size_t count) {
  OutputNames names =
      problem.has("outputs") ? read_outputs(problem, "output_") : OutputNames("output_", count);
  if (names.size() != count || count == 0) {
    problem.refuse("outputs",
                   std::format("has {}, but the model gives {} numbers", names.size(), count));
  }
  return names;
}

/// The values of all the parameters. A text has 0 in its place.
std::vector<double> with_constants(std::span<const double> inputs,
                                   const std::vector<Constant>& constants) {
  std::vector<double> all(inputs.begin(), inputs.end());
  for (const auto& [name, place, value] : constants) {
    const double* const number = std::get_if<double>(&value);
    all.insert(all.begin() + narrow<int>(place), number != nullptr ? *number : 0);
  }
  return all;
}

/// Compares each server with the first that answers. Noisy ones take more rounds.
void require_one_model(const external::Servers& servers, const external::ServedModel& model,
                       std::span<const double> parameters, std::optional<double> noise) {
  using statistics::Repeatability;
  std::vector<std::vector<double>> answers = ask_each(servers, model, parameters);
  const auto first = std::ranges::find_if_not(answers, &std::vector<double>::empty);
  if (first == answers.end()) return;
  const std::vector<double> standard = std::move(*first);
  const std::size_t reference = first - answers.begin();
  Matrix<double> scale(2, standard.size());
  scale.set_row(0, standard);
  std::map<std::size_t, Repeatability> open;
  for (std::size_t k = reference + 1; k < answers.size(); ++k)
    open.try_emplace(k, scale, false, noise);
  while (true) {
    for (auto each = open.begin(); each != open.end();) {
      const std::vector<double>& own = answers[each->first];
      const auto [verdict, output] =
          own.empty() ? Repeatability::Finding{} : each->second.add(standard, own);
      if (verdict == Repeatability::Verdict::changed) {
        throw InputError(
            std::format("`problem.url`: {} and {} serve different models: for the same inputs, "
                        "output {} is {} and {}",
                        servers.urls[reference], servers.urls[each->first], output + 1,
                        standard[output], own[output]));
      }
      each = verdict == Repeatability::Verdict::same ? open.erase(each) : std::next(each);
    }
    if (open.empty()) return;
    answers = ask_each(servers, model, parameters);
  }
}

}  // namespace

OutputNames read_outputs(Settings& problem, const std::string& stem) {
  if (problem.is_number("outputs"))
    return {stem, problem.count("outputs", required, {1, most_outputs})};
  Settings::Names names = problem.texts("outputs", required);
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) problem.refuse("outputs", std::format("has `{}` twice", name));
  }
  if (names.empty()) problem.refuse("outputs", "needs at least one name");
  return OutputNames(std::move(names));
}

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

std::optional<double> read_timeout(Settings& problem) {
  if (!problem.has("timeout")) return std::nullopt;
  return problem.real("timeout", required, {.min = 1e-3, .max = 1e9});
}

std::size_t side_of(const Matrix<double>& points) {
  if (points.columns() < 2) return 0;
  const auto side = static_cast<std::size_t>(std::lround(
      std::pow(static_cast<double>(points.rows()), 1 / static_cast<double>(points.columns()))));
  return side > 1 && fem::unit_box(side - 1, points.columns()).coordinates == points ? side : 0;
}

ProblemCase read_solver_inputs(Settings& root, CaseFiles& files, bool takes_text) {
  auto [uncertain, constants] = read_parameters(root, true);
  for (const Constant& constant : constants) {
    if (takes_text || std::holds_alternative<double>(constant.value)) continue;
    root.refuse("parameter",
                std::format("gives `{}` a text, which only a command takes", constant.name));
  }
  return {.source = ProblemCase::Source::solver,
          .inputs = read_inputs(root, std::move(uncertain), files),
          .constants = std::move(constants)};
}

void add_solver(ProblemCase& result, Settings& problem, const OutputNames& names,
                const std::function<external::Solver()>& make_solver, const Matrix<double>& places,
                double usual_seconds) {
  const std::size_t retries = problem.count("retries", 1, {0, 100});
  const double seconds = problem.real("seconds", usual_seconds, {.min = 0, .max = 1e9});
  const Matrix<double> coordinates = names.empty() ? places : Matrix<double>(names.size(), 0);
  result.outputs = coordinates.rows();
  result.output_names = names;
  result.side = side_of(coordinates);
  result.leaves_out_failures =
      problem.choice("on_failure", "stop", {"stop", "leave-out"}) != "stop";
  result.same_model = problem.flag("same_model", false);
  if (problem.has("noise")) result.noise = problem.real("noise", required, non_negative);
  result.read_quantity = output_reader(names, coordinates.rows());
  result.make = [=, constants = result.constants](std::size_t) {
    const auto solve = [constants, solver = make_solver()](std::span<const double> inputs,
                                                           const Evaluation& evaluation) {
      return solver(with_constants(inputs, constants), evaluation);
    };
    return external::make_problem({solve, coordinates, retries, seconds});
  };
}

ProblemCase read_umbridge(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ProblemCase result = read_solver_inputs(root, files, false);
  const external::Servers servers{problem.texts("url", required), problem.text("model", ""),
                                  problem.json("config"), read_timeout(problem)};
  if (servers.urls.empty()) problem.refuse("url", "needs at least one address");
  if (packed(servers.urls).find('@') != std::string::npos) {
    problem.refuse("url",
                   "cannot hold a password, which the results would show; put it in ~/.netrc");
  }
  if (!nlohmann::json::accept(servers.config)) problem.refuse("config", "must be a table, or JSON");
  const Record served = files.content("server", [&] {
    const auto [name, sizes, outputs] = describe(servers);
    return Record{{"name", name},
                  {"inputs", std::vector<double>(sizes.begin(), sizes.end())},
                  {"outputs", narrow<std::int64_t>(std::min(outputs, most_outputs))}};
  });
  const auto& sizes = field<std::vector<double>>(served, "inputs");
  const external::ServedModel model{field<std::string>(served, "name"),
                                    {sizes.begin(), sizes.end()},
                                    narrow<std::size_t>(field<std::int64_t>(served, "outputs"))};
  const std::vector<double> medians = with_constants(
      result.inputs.at({1, result.inputs.size(), std::vector(result.inputs.size(), 0.5)}).values(),
      result.constants);
  if (const double taken = std::reduce(sizes.begin(), sizes.end());
      taken != static_cast<double>(medians.size())) {
    root.refuse("parameter", std::format("has {} entries, but the model takes {} numbers",
                                         medians.size(), taken));
  }
  add_solver(result, problem, output_names(problem, model.outputs),
             [=] { return make_solver(servers, model, medians); });
  if (servers.urls.size() < 2) return result;
  result.servers = servers.urls;
  result.compare_servers = [=, constants = result.constants](std::span<const double> inputs,
                                                             std::optional<double> noise) {
    require_one_model(servers, model, with_constants(inputs, constants), noise);
  };
  return result;
}

std::function<std::unique_ptr<Problem>()>& linked_problem() {
  static std::function<std::unique_ptr<Problem>()> make;
  return make;
}

ProblemCase read_linked(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ProblemCase result = read_solver_inputs(root, files, false);
  double seconds = 0;
  const Record shape = files.content("linked", [&] {
    if (!linked_problem()) {
      problem.refuse("kind",
                     "is \"linked\", which is for a program of your own that calls ensgen::run");
    }
    const std::unique_ptr<Problem> own = linked_problem()();
    seconds = own->solve_seconds();
    return Record{{"coordinates", own->coordinates()}};
  });
  const auto& places = field<Matrix<double>>(shape, "coordinates");
  if (places.rows() == 0 || places.columns() > 3) {
    problem.refuse(
        "kind",
        "needs a problem whose coordinates have a row for each output, and at most three columns");
  }
  const OutputNames names =
      places.columns() > 0 ? OutputNames() : output_names(problem, places.rows());
  const auto make_solver = [] {
    return [own = std::shared_ptr<Problem>()](std::span<const double> values,
                                              const Evaluation& evaluation) mutable {
      if (!own) own = linked_problem()();
      return own->solve(values, evaluation);
    };
  };
  add_solver(result, problem, names, make_solver, places, seconds);
  return result;
}

}  // namespace ensgen::experiment
