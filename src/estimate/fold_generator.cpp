#include "estimate/fold_generator.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "statistics/cross_fit.hpp"
#include "training/residuals.hpp"

namespace ensgen::estimate {
namespace {

using execution::Context;

/// What a rank derives from a reduced space.
struct SpaceCache {
  SpaceCache(const Context* context, const ReducedSpace* space)
      : conditions(
            training::conditions_of(context->setup, context->gpu, space->design, &space->basis)) {
    for (const QuantitySpec& spec : space->quantities) {
      quantities.push_back(context->setup.model->quantity(spec));
      probes.push_back({quantities.back().probe(space->basis.vectors)});
    }
  }

  ConditionalGenerator& keep(const std::string& key, std::unique_ptr<ConditionalGenerator> made) {
    if (generators.size() >= 2 * statistics::most_folds) generators.clear();
    return *(generators[key] = std::move(made));
  }

  Conditions conditions;
  std::vector<Quantity> quantities;
  std::vector<algebra::Subspace> probes;  // the basis, as each quantity's probes see it
  std::map<std::string, std::unique_ptr<ConditionalGenerator>> generators;
};

SpaceCache& cache_of(Context& context, const execution::Shared<ReducedSpace>& space) {
  return context.derived<SpaceCache>(space, &context, &*space);
}

/// The share of the solves at which the residual is least sensitive to an error. The directions of
/// error come from a pilot fit, on a quarter of the solves that it never saw.
Dataset least_sensitive(const Dataset& data, double share, ConditionalGenerator& generator,
                        const Model& model, const algebra::Subspace& basis, Seed seed,
                        const Tick& tick) {
  const auto part = [&](const auto& test) {
    return Dataset{rows_where(data.parameters, test), rows_where(data.solutions, test),
                   data.transport_loss, data.unsolved};
  };
  const auto is_probe = [](std::size_t i) { return i % 4 == 3; };
  generator.fit(part(std::not_fn(is_probe)), seed, tick);
  const Dataset probes = part(is_probe);
  const Matrix<double> errors = algebra::product(
      plus(generator.predict(probes.parameters), -1, probes.solutions), basis.basis());

  std::vector<double> found =
      training::sensitivities(*training::equation_of(model).residual(), data.parameters, errors);
  std::ranges::replace_if(found, [](double value) { return std::isnan(value); }, 0.0);
  std::vector<double> sorted = found;
  std::ranges::sort(sorted);
  const auto kept = static_cast<std::size_t>(std::ceil(share * to_real(sorted.size())));
  return part([&](std::size_t i) { return found[i] <= sorted[kept - 1]; });
}

}  // namespace

Matrix<double> FoldGenerator::samples(Context& context, const Matrix<double>& parameters) const {
  SpaceCache& cache = cache_of(context, space);
  if (!cache.generators.contains(state.name())) {
    auto loaded = context.setup.generators.at(name).conditional(cache.conditions);
    loaded->load(*state);
    cache.keep(state.name(), std::move(loaded));
  }
  Matrix<double> coordinates = cache.generators.at(state.name())->predict(parameters);
  // Any function of the parameters is a valid control variate, so one that diverged only widens
  // the interval.
  std::ranges::replace_if(
      coordinates.values(), [](double value) { return !std::isfinite(value); }, 0.0);
  if (cache.quantities.empty()) return coordinates;

  Matrix<double> values(cache.quantities.size(), parameters.rows());
  for (std::size_t k = 0; k < values.rows(); ++k) {
    values.set_row(k, cache.quantities[k].values(parameters, cache.probes[k].lift(coordinates)));
  }
  return beside(coordinates, algebra::transpose_of(values));
}

training::Fitted FitFold::run(Context& context, const Tick& tick) const {
  const execution::Setup& setup = context.setup;
  SpaceCache& cache = cache_of(context, space);
  auto made = setup.generators.at(generator).conditional(cache.conditions);
  Dataset learnt = training::with_losses(*data, setup, &space->basis);
  if (keep < 1) {
    learnt = least_sensitive(learnt, keep, *made, *setup.model, space->basis,
                             Seed(seed).child("pilot"), tick);
  }
  training::Fitted fitted = training::fit(*made, learnt, Seed(seed), tick);

  const std::size_t rank = space->basis.rank();
  const auto drawing = to_real(setup.inputs.size());
  const auto summing = to_real(rank * rank);
  fitted.sample_seconds = made->sample_seconds(1, rank) + 3e-8 * drawing + 8e-11 * summing;
  cache.keep(key(), std::move(made));
  return fitted;
}

Matrix<double> Predict::run(Context& context, const Tick& tick) const {
  Matrix<double> samples(parameters->rows(), generator.width());
  for (std::size_t first = 0; first < samples.rows(); first += prediction_block) {
    tick(to_real(first) / to_real(samples.rows()));
    const Matrix<double> block = copy_of(
        algebra::rows_of(*parameters, first, std::min(prediction_block, samples.rows() - first)));
    std::ranges::copy(generator.samples(context, block).values(), samples.row(first).begin());
  }
  return samples;
}

algebra::Covariance SampleCovariance::run(Context& context, const Tick& tick) const {
  algebra::Covariance total;
  for (std::size_t done = 0; done < points.count; done += prediction_block) {
    tick(to_real(done) / to_real(points.count));
    const sampling::Stretch block{points.design, points.seed, points.first + done,
                                  std::min(prediction_block, points.count - done)};
    total.merge(algebra::Covariance(generator.samples(context, block.draw(context.setup.inputs))));
  }
  return total;
}

}  // namespace ensgen::estimate
