#include "experiment/generator_tasks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "experiment/distance_tasks.hpp"
#include "experiment/generators.hpp"
#include "experiment/residuals.hpp"
#include "reduced/on_components.hpp"
#include "statistics/moments.hpp"
#include "transport/fields.hpp"

namespace ensgen::experiment {
namespace {

Record answer_fit(Workbench& bench, const Record& request, const Tick& tick) {
  const auto generator = generator_named(bench.spec, field<std::string>(request, "generator"),
                                         *bench.problem, bench.gpu);
  return fitted(*generator, with_losses(dataset_in(request), bench), seed_field(request), tick);
}

Record answer_generate(Workbench& bench, const Record& request, const Tick& tick) {
  constexpr std::size_t block_size = 128;
  const auto generator = generator_named(bench.spec, field<std::string>(request, "generator"),
                                         *bench.problem, bench.gpu);
  generator->load(subrecord(request, "model"));
  const std::size_t count = count_field(request, "count");
  const std::size_t repetitions = count_field(request, "repetitions");
  const std::size_t outputs = bench.problem->coordinates().rows();

  Matrix<double> means(repetitions, outputs);
  Matrix<double> deviations(repetitions, outputs);
  QuantitySamples samples(bench.spec, *bench.problem);
  Matrix<double> quantities = samples.take();
  for (std::size_t k = 0; k < repetitions; ++k) {
    const Seed seed = seed_field(request).child(k);
    statistics::Moments moments(outputs);
    for (std::size_t first = 0; first < count; first += block_size) {
      tick(static_cast<double>(k * count + first) / static_cast<double>(repetitions * count));
      const Matrix<double> block =
          generator->sample(std::min(block_size, count - first), seed.child(first));
      moments.add_rows(block);
      samples.add_rows(block);
    }
    quantities.append_rows(samples.take());
    means.set_row(k, moments.mean());
    deviations.set_row(k, moments.standard_deviation());
  }
  Record answer{{"mean", std::move(means)}, {"std", std::move(deviations)}};
  if (quantities.columns() > 0) answer.emplace("quantities", std::move(quantities));
  return answer;
}

}  // namespace

Dataset dataset_in(const Record& request) {
  return {field<Matrix<double>>(request, "parameters"),
          field<Matrix<double>>(request, "solutions")};
}

Dataset with_losses(Dataset data, const Workbench& bench, const algebra::Subspace* frame) {
  Matrix<double> deviations = data.solutions;
  const Matrix<double> mean(1, deviations.columns(), centre(deviations));
  const std::size_t values = deviations.rows() * bench.problem->coordinates().rows();
  const double spread = std::sqrt(algebra::dot(deviations.values(), deviations.values()) /
                                  static_cast<double>(values));
  // In units of the spread, as the squared error is, so that one β suits data of any scale.
  data.transport_loss = [&bench, spread](double mass_weight, double tolerance) {
    return transport::transport_loss(bench.spec.problem.side, spread > 0 ? spread : 1, mass_weight,
                                     tolerance);
  };
  data.unsolved = [&bench, frame, mean](Seed seed) {
    return unsolved_of(bench, (frame != nullptr ? frame->lift(mean) : mean).values(), seed);
  };
  if (frame != nullptr) reduced::restate_losses(data, *frame);
  return data;
}

Record fitted(Generator& generator, const Dataset& data, Seed seed, const Tick& tick) {
  Record answer;
  nest(answer, "history", generator.fit(data, seed, tick));
  nest(answer, "model", generator.save());
  return answer;
}

Record fit_request(const std::string& generator, Dataset data, Seed seed) {
  Record request{{"task", "fit"}, {"generator", generator}, {"seed", seed_value(seed)}};
  request.emplace("parameters", std::move(data.parameters));
  request.emplace("solutions", std::move(data.solutions));
  return request;
}

Record generate_request(const std::string& generator, Record model, Seed seed, std::size_t count,
                        std::size_t repetitions) {
  Record request{{"task", "generate"},
                 {"generator", generator},
                 {"seed", seed_value(seed)},
                 {"count", narrow<std::int64_t>(count)},
                 {"repetitions", narrow<std::int64_t>(repetitions)}};
  nest(request, "model", std::move(model));
  return request;
}

Handlers generator_handlers() { return {{"fit", answer_fit}, {"generate", answer_generate}}; }

}  // namespace ensgen::experiment
