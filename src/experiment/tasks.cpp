#include "experiment/tasks.hpp"

#include <format>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/distance_tasks.hpp"
#include "experiment/fold_tasks.hpp"
#include "experiment/generator_tasks.hpp"
#include "experiment/residuals.hpp"
#include "experiment/sensitivity.hpp"
#include "experiment/statistic_tasks.hpp"
#include "experiment/trial_tasks.hpp"
#include "fem/session.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

std::string described(const Workbench& bench, std::span<const double> parameters) {
  constexpr std::size_t most_shown = 16;
  const std::vector<std::string>& names = bench.spec.problem.inputs.names();
  std::vector<std::string> values;
  for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i) {
    values.push_back(std::format("{} = {:.6g}", names[i], parameters[i]));
  }
  if (names.size() > most_shown) values.emplace_back("...");
  return listed(values);
}

/// For the built-in solver, whose failure ends the run. It says which parameters caused that.
std::vector<double> solve_at(Workbench& bench, std::span<const double> parameters) {
  try {
    return bench.problem->solve(parameters);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(
        std::format("at {}: {}", described(bench, parameters), message_of(error)));
  }
}

/// Drawing afresh until one succeeds gives exactly the law of the inputs that can be solved.
Record answer_solve(Workbench& bench, const Record& request, const Tick& tick) {
  constexpr std::size_t most_draws = 100;
  std::vector<double> parameters = field<std::vector<double>>(request, "parameters");
  Record answer{{"id", request.at("id")}};
  for (std::size_t draw = 0; draw < most_draws; ++draw) {
    try {
      answer.emplace("solution", bench.spec.problem.has_equation()
                                     ? solve_at(bench, parameters)
                                     : bench.problem->solve(parameters, {count_field(request, "id"),
                                                                         bench.rank, tick}));
      break;
    } catch (const SolveFailure& failure) {
      add_failure(answer, failure, described(bench, parameters));
    }
    if (!request.contains("seed")) break;
    std::ranges::copy(
        Points{sampling::Design::random, seed_field(request), draw, 1}.draw(bench.spec).values(),
        parameters.begin());
  }
  answer.emplace("parameters", std::move(parameters));
  return answer;
}

Record answer_moments(Workbench& bench, const Record& request, const Tick& tick) {
  const Matrix<double> points = Points::from(request).draw(bench.spec);
  statistics::Moments moments(bench.problem->coordinates().rows());
  const QuantitySamples samples(bench.spec, *bench.problem);
  Matrix<double> quantities(0, bench.spec.study.quantities.size());
  if (Record saved = tick.resumed("moments"); !saved.empty()) {
    moments = statistics::Moments(saved);
    quantities = take<Matrix<double>>(saved, "quantities");
  }
  const Tick::Snapshot state = [&] {
    Record saved = moments.save();
    saved.emplace("quantities", quantities);
    return saved;
  };
  for (std::size_t i = moments.count(); i < points.rows(); ++i) {
    tick(static_cast<double>(i) / static_cast<double>(points.rows()), "moments", state);
    const Matrix<double> solution(1, moments.mean().size(), solve_at(bench, points.row(i)));
    moments.add_rows(solution);
    quantities.append_rows(samples.of(solution));
  }
  return state();
}

Case case_in(const Record& briefing) {
  const Record data = subrecord(briefing, "data");
  return read_case(field<std::string>(briefing, "case"), "the resolved case", {}, &data);
}

struct Rank {
  Rank(const Record& briefing, std::optional<int> gpu, int rank)
      : session(field<std::string>(briefing, "petsc")),
        bench{.spec = case_in(briefing), .rank = rank} {
    if (bench.spec.device != Device::cpu) bench.gpu = gpu;
    bench.problem = bench.spec.problem.make(count_field(briefing, "solves"));
  }

  fem::Session session;  // first, so that it outlives the problem
  Workbench bench;
};

}  // namespace

Bytes briefing(const Case& spec, const std::string& petsc_options, std::size_t planned_solves) {
  Record all{{"case", spec.resolved},
             {"petsc", petsc_options},
             {"solves", narrow<std::int64_t>(planned_solves)}};
  nest(all, "data", spec.data);
  return encode(all);
}

farm::Work make_work(const Bytes& briefing, std::optional<int> gpu, int rank) {
  Handlers handlers{{"solve", answer_solve}, {"moments", answer_moments}};
  handlers.merge(generator_handlers());
  handlers.merge(distance_handlers());
  handlers.merge(residual_handlers());
  handlers.merge(trial_handlers());
  handlers.merge(fold_handlers());
  handlers.merge(sensitivity_handlers());
  handlers.merge(statistic_handlers());
  return [own = std::make_shared<Rank>(decode(briefing), gpu, rank), handlers](const Bytes& bytes,
                                                                               const Tick& tick) {
    Record request = decode(bytes);
    if (!request.contains("task")) {  // Shared values name none.
      own->bench.from_shared.reset();
      own->bench.shared = std::move(request);
      return Bytes();
    }
    return encode(handlers.at(field<std::string>(request, "task"))(own->bench, request, tick));
  };
}

Record solve_request(std::span<const double> parameters, std::size_t id) {
  return {{"task", "solve"},
          {"id", narrow<std::int64_t>(id)},
          {"parameters", std::vector(parameters.begin(), parameters.end())}};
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
