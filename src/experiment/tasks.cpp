#include "experiment/tasks.hpp"

#include <format>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/distance_tasks.hpp"
#include "experiment/fold_tasks.hpp"
#include "experiment/generator_tasks.hpp"
#include "experiment/residuals.hpp"
#include "experiment/statistic_tasks.hpp"
#include "experiment/trial_tasks.hpp"
#include "fem/session.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

/// A failure says which parameters caused it.
std::vector<double> solve_at(Problem& problem, std::span<const double> parameters) {
  try {
    return problem.solve(parameters);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    constexpr std::size_t most_shown = 16;
    const std::vector<std::string> names = problem.parameter_names();
    std::vector<std::string> values;
    for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i) {
      values.push_back(std::format("{} = {:.6g}", names[i], parameters[i]));
    }
    if (names.size() > most_shown) values.emplace_back("...");
    throw std::runtime_error(std::format("at {}: {}", listed(values), error.what()));
  }
}

Record answer_solve(Workbench& bench, const Record& request, const Tick& /*tick*/) {
  const auto& parameters = field<std::vector<double>>(request, "parameters");
  Record answer{{"parameters", parameters}};
  answer.emplace("solution", solve_at(*bench.problem, parameters));
  return answer;
}

Record answer_moments(Workbench& bench, const Record& request, const Tick& tick) {
  const Matrix<double> points = Points::from(request).draw(bench.spec);
  statistics::Moments moments(bench.problem->coordinates().rows());
  QuantitySamples samples(bench.spec, *bench.problem);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    tick(static_cast<double>(i) / static_cast<double>(points.rows()));
    const Matrix<double> solution(1, moments.mean().size(),
                                  solve_at(*bench.problem, points.row(i)));
    moments.add_rows(solution);
    samples.add_rows(solution);
  }
  Record answer = moments.save();
  answer.emplace("quantities", samples.take());
  return answer;
}

struct Rank {
  Rank(const Record& briefing, std::optional<int> gpu)
      : session(field<std::string>(briefing, "petsc")),
        bench{.spec = read_case(field<std::string>(briefing, "case"), "the resolved case")} {
    if (bench.spec.device != Device::cpu) bench.gpu = gpu;
    bench.problem = bench.spec.problem.make(count_field(briefing, "solves"));
  }

  fem::Session session;  // first, so that it outlives the problem
  Workbench bench;
};

}  // namespace

Bytes briefing(const Case& spec, const std::string& petsc_options, std::size_t planned_solves) {
  return encode({{"case", spec.resolved},
                 {"petsc", petsc_options},
                 {"solves", narrow<std::int64_t>(planned_solves)}});
}

farm::Work make_work(const Bytes& briefing, std::optional<int> gpu) {
  Handlers handlers{{"solve", answer_solve}, {"moments", answer_moments}};
  handlers.merge(generator_handlers());
  handlers.merge(distance_handlers());
  handlers.merge(residual_handlers());
  handlers.merge(trial_handlers());
  handlers.merge(fold_handlers());
  handlers.merge(statistic_handlers());
  return [rank = std::make_shared<Rank>(decode(briefing), gpu), handlers](const Bytes& bytes,
                                                                          const Tick& tick) {
    Record request = decode(bytes);
    if (!request.contains("task")) {  // Shared values name none.
      rank->bench.from_shared.reset();
      rank->bench.shared = std::move(request);
      return Bytes();
    }
    return encode(handlers.at(field<std::string>(request, "task"))(rank->bench, request, tick));
  };
}

Record solve_request(std::span<const double> parameters) {
  return {{"task", "solve"}, {"parameters", std::vector(parameters.begin(), parameters.end())}};
}

Record moments_request(const Points& points) {
  Record request = points.record();
  request.emplace("task", "moments");
  return request;
}

Record Points::record() const {
  return {{"design", static_cast<std::int64_t>(design)},
          {"seed", seed_value(seed)},
          {"first", narrow<std::int64_t>(first)},
          {"count", narrow<std::int64_t>(count)}};
}

Points Points::from(const Record& request) {
  return {static_cast<sampling::Design>(count_field(request, "design")), seed_field(request),
          count_field(request, "first"), count_field(request, "count")};
}

std::int64_t seed_value(Seed seed) { return static_cast<std::int64_t>(seed.bits()); }

Seed seed_field(const Record& request) {
  return Seed(static_cast<std::uint64_t>(field<std::int64_t>(request, "seed")));
}

std::size_t count_field(const Record& request, std::string_view name) {
  return narrow<std::size_t>(field<std::int64_t>(request, name));
}

}  // namespace ensgen::experiment
