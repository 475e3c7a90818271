#include <algorithm>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include "case/solver_problem.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "external/umbridge.hpp"
#include "statistics/repeatability.hpp"

namespace ensgen::cases {
namespace {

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
        throw input_error(
            "`problem.url`: {} and {} serve different models: for the same inputs, "
            "output {} is {} and {}",
            servers.urls[reference], servers.urls[each->first], output + 1, standard[output],
            own[output]);
      }
      each = verdict == Repeatability::Verdict::same ? open.erase(each) : std::next(each);
    }
    if (open.empty()) return;
    answers = ask_each(servers, model, parameters);
  }
}

}  // namespace

ProblemCase read_umbridge(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ProblemCase result = read_solver_inputs(root, files, false);
  const external::Servers servers{problem.texts("url", required), problem.text("model", ""),
                                  problem.json("config"), read_timeout(problem)};
  if (servers.urls.empty()) problem.refuse("url", "needs at least one address");
  if (packed(servers.urls).contains('@')) {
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
      taken != to_real(medians.size())) {
    root.refuse("parameter",
                formatted("has {} entries, but the model takes {} numbers", medians.size(), taken));
  }
  UserSolver& solver = add_solver(result, problem, output_names(problem, model.outputs),
                                  [=] { return make_solver(servers, model, medians); });
  if (servers.urls.size() < 2) return result;
  solver.servers = servers.urls;
  solver.compare_servers = [=, constants = result.constants](std::span<const double> inputs,
                                                             std::optional<double> noise) {
    require_one_model(servers, model, with_constants(inputs, constants), noise);
  };
  return result;
}

}  // namespace ensgen::cases
