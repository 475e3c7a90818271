#include "training/saved_generator.hpp"

namespace ensgen::training {
namespace {

class Surrogate final : public Model {
 public:
  Surrogate(const execution::Setup& setup, SavedGenerator saved)
      : full_(setup.model.get()),
        basis_(std::move(saved.basis)),
        generator_(setup.generators.at(saved.name)
                       .conditional(conditions_of(setup, {}, sampling::Design::sobol, &basis_))) {
    generator_->load(saved.fits.at(0).model);
  }

  Matrix<double> evaluate(const Matrix<double>& parameters,
                          const Evaluation& /*evaluation*/) override {
    return basis_.lift(generator_->predict(parameters));
  }

  double solve_seconds() const override { return generator_->sample_seconds(1, basis_.rank()); }
  bool is_costly() const override { return false; }

  const Matrix<double>& coordinates() const override { return full_->coordinates(); }
  OutputNames names() const override { return full_->names(); }
  Matrix<int> cells() const override { return full_->cells(); }
  std::size_t grid_side() const override { return full_->grid_side(); }
  Quantity quantity(const QuantitySpec& spec) const override { return full_->quantity(spec); }

 private:
  const Model* full_;
  algebra::Subspace basis_;
  std::unique_ptr<ConditionalGenerator> generator_;
};

}  // namespace

std::unique_ptr<Model> load_surrogate(const execution::Setup& setup, SavedGenerator saved) {
  return std::make_unique<Surrogate>(setup, std::move(saved));
}

LoadedGenerator::LoadedGenerator(const execution::Setup& setup, SavedGenerator saved,
                                 sampling::Design design)
    : inputs_(&setup.inputs), design_(design) {
  if (const GeneratorSpec& spec = setup.generators.at(saved.name); spec.unconditional) {
    latent_ = make_unconditional(spec, conditions_of(setup));
    latent_->load(saved.fits.at(0).model);
  } else {
    surrogate_ = load_surrogate(setup, std::move(saved));
  }
}

Matrix<double> LoadedGenerator::parameters(std::size_t first, std::size_t count, Seed seed) const {
  return latent_ ? Matrix<double>(count, 0) : inputs_->draw(design_, seed, first, count);
}

Solves LoadedGenerator::sample(std::size_t first, std::size_t count, Seed seed) {
  Solves drawn{parameters(first, count, seed)};
  drawn.solutions = latent_ ? latent_->sample(count, seed.child(first))
                            : surrogate_->evaluate(drawn.parameters, {});
  return drawn;
}

}  // namespace ensgen::training
