#include "experiment/trial_tasks.hpp"

#include <cmath>

#include "algebra/distance.hpp"
#include "core/error.hpp"
#include "experiment/generator_tasks.hpp"
#include "experiment/generators.hpp"

namespace ensgen::experiment {
namespace {

/// In units of the held-out solutions' spread.
std::vector<double> held_out_distance(Generator& generator, const Matrix<double>& held_out,
                                      Seed seed) {
  constexpr std::size_t blocks = 16;
  constexpr std::size_t block_size = 256;
  algebra::EnergyDistance distance(held_out);
  for (std::size_t k = 0; k < blocks; ++k)
    distance.add(generator.sample(block_size, seed.child(k)));
  const double spread = std::sqrt(algebra::total_variance(held_out));
  std::vector<double> terms = distance.by_point();
  for (double& term : terms) term /= spread > 0 ? spread : 1;
  return terms;
}

Record answer_trial(Workbench& bench, const Record& request, const Tick& tick) {
  const TuneCase& tune = bench.spec.tune;
  const Case spec = bench.spec.with(tune.overrides(field<std::vector<double>>(request, "values")));
  const auto& parameters = field<Matrix<double>>(bench.shared, "parameters");
  const auto& solutions = field<Matrix<double>>(bench.shared, "solutions");
  const std::size_t parts = tune.folds == 1 ? 5 : tune.folds;
  const auto is_held_out = [&, fold = count_field(request, "fold")](std::size_t i) {
    return i % parts == fold;
  };
  const Dataset training{rows_where(parameters, std::not_fn(is_held_out)),
                         rows_where(solutions, std::not_fn(is_held_out))};

  std::unique_ptr<Generator> generator;
  if (spec.generators.contains(tune.generator)) {
    generator = generator_named(spec, tune.generator, *bench.problem, bench.gpu);
  } else {
    generator = conditional_named(spec, tune.generator,
                                  conditions_in(nullptr, spec, *bench.problem), bench.gpu);
  }
  const Seed seed = seed_field(request);
  const Record history = generator->fit(with_losses(training, bench), seed.child("fit"), tick);
  const std::vector<double> distance =
      held_out_distance(*generator, rows_where(solutions, is_held_out), seed.child("samples"));
  if (!tune.by_validation_loss || std::isnan(distance.front())) return {{"terms", distance}};
  if (!history.contains("validation/total")) {
    throw InputError(
        "`tune.objective` is the validation loss, but the generator's `validation` "
        "holds out no sample");
  }
  return {{"terms", std::vector{field<std::vector<double>>(history, "validation/total").back()}}};
}

}  // namespace

Record trial_request(std::span<const double> values, std::size_t fold, Seed seed) {
  return {{"task", "trial"},
          {"values", std::vector(values.begin(), values.end())},
          {"fold", narrow<std::int64_t>(fold)},
          {"seed", seed_value(seed)}};
}

Handlers trial_handlers() { return {{"trial", answer_trial}}; }

}  // namespace ensgen::experiment
