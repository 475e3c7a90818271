#include "training/fitting.hpp"

#include <cmath>
#include <map>

#include "reduced/on_components.hpp"
#include "reduced/restricted_operator.hpp"
#include "training/residuals.hpp"
#include "transport/fields.hpp"

namespace ensgen::training {

Conditions conditions_of(const execution::Setup& setup, std::optional<int> gpu,
                         sampling::Design design, const algebra::Subspace* basis) {
  const Model& model = *setup.model;
  const auto draw = [&setup, design](std::size_t count, Seed seed) {
    return setup.inputs.draw(design, seed, 0, count);
  };
  const auto standardise = [&setup](Matrix<double> parameters) {
    return setup.inputs.standardise(std::move(parameters));
  };
  const auto made = std::make_shared<std::map<std::size_t, std::shared_ptr<LinearOperator>>>();
  const auto linear_operator = [basis, &model, made](std::size_t terms) {
    std::shared_ptr<LinearOperator>& own = (*made)[terms];
    if (own) return own;
    own = equation_of(model).linear_operator(terms);
    if (basis != nullptr) own = reduced::restricted_to(own, *basis);
    return own;
  };
  return {.outputs = model.outputs(),
          .draw = draw,
          .standardise = standardise,
          .linear_operator = linear_operator,
          .grid_side = model.grid_side(),
          .has_mixed_units = !model.names().empty(),
          .gpu = gpu};
}

std::unique_ptr<LatentGenerator> make_unconditional(const GeneratorSpec& spec,
                                                    const Conditions& conditions) {
  std::unique_ptr<LatentGenerator> made = spec.unconditional(conditions);
  if (!conditions.has_mixed_units || spec.require_range) return made;
  return reduced::column_scaled(std::move(made));
}

std::unique_ptr<Generator> make_generator(const GeneratorSpec& spec, const Conditions& conditions) {
  if (spec.conditional) return spec.conditional(conditions);
  return make_unconditional(spec, conditions);
}

Dataset with_losses(Solves solves, const execution::Setup& setup, const algebra::Subspace* basis) {
  Matrix<double> deviations = solves.solutions;
  const Matrix<double> mean(1, deviations.columns(), centre(deviations));
  const std::size_t values = deviations.rows() * setup.model->outputs();
  const double spread =
      std::sqrt(algebra::dot(deviations.values(), deviations.values()) / to_real(values));
  Dataset data{std::move(solves.parameters), std::move(solves.solutions)};
  // In units of the spread, as the squared error is, so that one β suits data of any scale.
  data.transport_loss = [&setup, spread](double mass_weight, double tolerance) {
    return transport::transport_loss(setup.model->grid_side(), spread > 0 ? spread : 1, mass_weight,
                                     tolerance);
  };
  data.unsolved = [&setup, basis, mean](Seed seed) {
    return unsolved_of(setup, (basis != nullptr ? basis->lift(mean) : mean).values(), seed);
  };
  if (basis != nullptr) reduced::restate_losses(data, *basis);
  return data;
}

Fitted fit(Generator& generator, const Dataset& data, Seed seed, const Tick& tick) {
  Record history = generator.fit(data, seed, tick);
  return {generator.save(), std::move(history)};
}

}  // namespace ensgen::training
