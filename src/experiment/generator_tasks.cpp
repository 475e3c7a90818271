#include "experiment/generator_tasks.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "experiment/generators.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

Record answer_fit(Workbench& bench, const Record& request, const Tick& tick) {
  const auto generator = generator_named(bench.spec, field<std::string>(request, "generator"));
  return fit_as_requested(*generator, request, tick);
}

Record answer_generate(Workbench& bench, const Record& request, const Tick& tick) {
  constexpr std::size_t block_size = 128;
  const auto generator = generator_named(bench.spec, field<std::string>(request, "generator"));
  generator->load(subrecord(request, "model"));
  const std::size_t count = count_field(request, "count");
  const std::size_t repetitions = count_field(request, "repetitions");
  const std::size_t outputs = bench.problem->coordinates().rows();

  Matrix<double> means(repetitions, outputs);
  Matrix<double> deviations(repetitions, outputs);
  for (std::size_t k = 0; k < repetitions; ++k) {
    const Seed seed = seed_field(request).child(k);
    statistics::Moments moments(outputs);
    for (std::size_t first = 0; first < count; first += block_size) {
      tick(static_cast<double>(k * count + first) / static_cast<double>(repetitions * count));
      moments.add_rows(generator->sample(std::min(block_size, count - first), seed.child(first)));
    }
    means.set_row(k, moments.mean());
    deviations.set_row(k, moments.standard_deviation());
  }
  return {{"mean", std::move(means)}, {"std", std::move(deviations)}};
}

}  // namespace

Record fit_as_requested(Generator& generator, const Record& request, const Tick& tick) {
  const Dataset data{field<Matrix<double>>(request, "parameters"),
                     field<Matrix<double>>(request, "solutions")};
  Record answer;
  nest(answer, "history", generator.fit(data, seed_field(request), tick));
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
