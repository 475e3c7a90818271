#include "experiment/saved_model.hpp"

#include "experiment/generators.hpp"

namespace ensgen::experiment {

SavedModel::SavedModel(const Case& spec, const Problem& problem, const std::string& generator,
                       Record saved)
    : spec_(&spec) {
  if (spec.generators.contains(generator)) {
    latent_ = generator_named(spec, generator, problem);
    latent_->load(subrecord(saved, "model"));
    return;
  }
  frame_.vectors = take<Matrix<double>>(saved, "frame");
  conditional_ = conditional_named(spec, field<std::string>(saved, "generator"),
                                   conditions_in(&frame_, spec, problem));
  conditional_->load(subrecord(saved, "model"));
}

Dataset SavedModel::sample(std::size_t first, std::size_t count, Seed seed) {
  if (latent_) return {Matrix<double>(count, 0), latent_->sample(count, seed.child(first))};
  const Matrix<double> parameters =
      spec_->problem.inputs.draw(spec_->estimate.generated_design, seed, first, count);
  return {parameters, predict(parameters)};
}

}  // namespace ensgen::experiment
