#include "tuning/trial.hpp"

#include <cmath>
#include <functional>

#include "algebra/distance.hpp"
#include "core/format.hpp"
#include "training/fitting.hpp"

namespace ensgen::tuning {
namespace {

/// The energy distance, in units of the held-out solutions' spread.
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

}  // namespace

std::string Trial::key() const {
  return formatted("trial/{}/{:016x}/{}/{}/{}of{}{}", generator, settings, size,
                   by_validation_loss ? "validation" : "distance", fold, folds, key_suffix(design));
}

LossTerms Trial::run(execution::Context& context, const Tick& tick) const {
  const execution::Setup& setup = context.setup;
  const auto is_held_out = [&](std::size_t i) { return i % (folds == 1 ? 5 : folds) == fold; };
  Solves learnt{rows_where(data->parameters, std::not_fn(is_held_out)),
                rows_where(data->solutions, std::not_fn(is_held_out))};
  const auto trained =
      training::make_generator(setup.generators.at(generator).tuned(keys, values),
                               training::conditions_of(setup, context.gpu, design));
  // Every trial has the same seeds, so that chance favours none.
  const Seed seed(setup.seed.child("trial").child(fold).bits());
  const Record history =
      trained->fit(training::with_losses(std::move(learnt), setup), seed.child("fit"), tick);

  std::vector<double> distance =
      held_out_distance(*trained, rows_where(data->solutions, is_held_out), seed.child("samples"));
  if (!by_validation_loss || std::isnan(distance.front())) return {std::move(distance)};
  if (!history.contains("validation/total")) {
    throw InputError(
        "`tune.objective` is the validation loss, but the generator's `validation` holds out no "
        "sample");
  }
  return {{field<std::vector<double>>(history, "validation/total").back()}};
}

}  // namespace ensgen::tuning
