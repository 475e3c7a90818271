#include "study/contestants.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "estimate/estimate.hpp"

namespace ensgen::study {
namespace {

using execution::Input;
using training::SavedGenerator;

struct Train {
  static constexpr const char* kind = "train";

  training::GeneratorId id;
  std::uint64_t settings;
  Input<Solves> data;
  std::uint64_t seed;

  std::string key() const {
    return formatted("model/{}/{:016x}/{}/{}", id.generator, settings, id.size, id.dataset);
  }

  training::Fitted run(execution::Context& context, const Tick& tick) const {
    const execution::Setup& setup = context.setup;
    const auto generator = training::make_unconditional(
        setup.generators.at(id.generator), training::conditions_of(setup, context.gpu));
    return training::fit(*generator, training::with_losses(*data, setup), Seed(seed), tick);
  }
};

struct DrawEnsembles {
  static constexpr const char* kind = "ensembles";

  Input<SavedGenerator> generator;
  std::uint64_t seed;
  std::size_t count;
  std::size_t repetitions;
  std::vector<QuantitySpec> quantities;

  Ensembles run(execution::Context& context, const Tick& tick) const {
    constexpr std::size_t block = 128;
    const Model& model = *context.setup.model;
    training::LoadedGenerator loaded(context.setup, *generator, sampling::Design::random);
    const Probes probes(model, quantities);
    Ensembles all{{0, model.outputs()}, {0, model.outputs()}, {0, probes.size()}};
    for (std::size_t k = 0; k < repetitions; ++k) {
      Tally tally = Tally::empty(model.outputs(), probes);
      for (std::size_t first = 0; first < count; first += block) {
        tick(to_real(k * count + first) / to_real(repetitions * count));
        tally.add(
            loaded.sample(first, std::min(block, count - first), Seed(seed).child(k)).solutions,
            probes);
      }
      all.append(tally.ensemble());
    }
    return all;
  }
};

}  // namespace

Contestant baseline(training::GeneratorId id, const execution::SolveSet& set,
                    const Options& options) {
  const std::vector<QuantitySpec> specs = specs_of(options.quantities);
  const auto make = [set, size = id.size, probes = Probes(*set.executor().setup().model, specs)] {
    return tally_of(set, size, probes).ensemble();
  };
  std::string name = formatted("{}/{}/{}", set.name(), id.size, execution::digest(specs));
  return {std::move(id), {std::move(name), make}};
}

Contestant plan_generator(training::GeneratorId id, const execution::SolveSet& set,
                          execution::StepId solved, const Options& options) {
  execution::Executor& executor = set.executor();
  const execution::Setup& setup = executor.setup();
  const GeneratorSpec& spec = setup.generators.at(id.generator);
  const auto unfitted = training::make_unconditional(spec, training::conditions_of(setup));
  const std::size_t outputs = setup.model->outputs();
  const Seed seed = setup.seed.child("model").child(id.generator).child(id.size).child(id.dataset);

  const Input<Solves> data(set.name(), [set, size = id.size] { return set.rows(0, size); });
  const auto fit = executor.add_one({.stage = execution::training_stage,
                                     .seconds = unfitted->fit_seconds(id.size, outputs),
                                     .after = solved,
                                     .on_gpu = spec.trains_on_gpu},
                                    Train{id, spec.digest, data, seed.child("fit").bits()});
  const Input<SavedGenerator> generator(
      fit.key(0), [fit, name = id.generator] { return SavedGenerator{name, {fit[0]}}; });

  const auto drawn = executor.add_one(
      {.stage = "ensembles",
       .seconds = unfitted->sample_seconds(options.generated * options.repetitions, outputs),
       .units = [count = options.repetitions](std::size_t) { return count; },
       .after = fit.step()},
      DrawEnsembles{generator, seed.child("ensembles").bits(), options.generated,
                    options.repetitions, specs_of(options.quantities)});
  return {std::move(id), {drawn.key(0), [drawn] { return drawn[0]; }}, generator};
}

estimate::Options estimator_options(const Options& options, const std::string& generator,
                                    std::size_t size) {
  const estimate::Options& given = options.estimate;
  return {.solves = size,
          .generated = given.generated,
          .generator = generator,
          .training = given.training,
          .keep = given.keep,
          .design = given.design,
          .generated_design = given.generated_design,
          .confidence = given.confidence,
          .ensemble = options.quantities.empty() ? 0 : most_samples};
}

Contestant run_estimator(training::GeneratorId id, const execution::SolveSet& set,
                         const Options& options) {
  estimate::Estimate found =
      estimate::estimate(estimator_options(options, id.generator, id.size), set);
  Ensembles fields{as_row(found.outputs.mean), as_row(found.outputs.deviation)};
  if (const Probes probes(*set.executor().setup().model, specs_of(options.quantities));
      probes.size() > 0) {
    fields.quantities =
        found.fitted
            ? algebra::Subspace{probes.of(found.fitted->basis.vectors)}.lift(found.ensemble)
            : tally_of(set, id.size, probes).quantities;
  }
  const auto ensembles = Input<Ensembles>::of(std::move(fields));
  Contestant made{std::move(id), ensembles};
  if (found.fitted) {
    const auto saved = std::make_shared<const SavedGenerator>(std::move(*found.fitted));
    made.generator.emplace(found.identity, [saved] { return *saved; });
  }
  return made;
}

}  // namespace ensgen::study
