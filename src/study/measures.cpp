#include "study/measures.hpp"

#include <algorithm>
#include <optional>

#include "mesh/transfer.hpp"
#include "training/residuals.hpp"
#include "transport/fields.hpp"

namespace ensgen::study {
namespace {

/// Fields as W1 takes them. Those on another mesh are interpolated to a grid about as fine.
class Grid {
 public:
  explicit Grid(const Model* model) : side_(model->grid_side()) {
    if (side_ > 0) return;
    const mesh::Mesh own{model->coordinates(), model->cells()};
    if (own.cells.rows() == 0) return;
    const double root = std::pow(to_real(model->outputs()), 1 / to_real(own.dimension()));
    side_ = std::clamp<std::size_t>(static_cast<std::size_t>(1.5 * root), 16,
                                    own.dimension() == 2 ? 256 : 64);
    interpolation_ = on_grid(own, side_);
  }

  /// Both are raised first, as W1 would raise them, so that there is no mass outside the mesh.
  transport::Distance between(std::span<const double> field, std::span<const double> reference,
                              const transport::Options& options) const {
    if (side_ == 0) return {.value = NAN};
    if (!interpolation_) return transport::between_fields(field, reference, side_, options);
    Matrix<double> both = as_row(field);
    both.append_rows(as_row(reference));
    const double floor = std::min(0.0, std::ranges::min(reference));
    for (double& value : both.values()) value -= floor;
    both = interpolation_->probe(both);
    return transport::between_fields(both.row(0), both.row(1), side_, options);
  }

 private:
  std::size_t side_;
  std::optional<Quantity> interpolation_;
};

}  // namespace

Distances MeasureDistances::run(execution::Context& context, const Tick& tick) const {
  using algebra::leading_columns;
  const Model* const model = context.setup.model.get();
  const Grid& grid = context.derived<Grid>(reference, model);
  const transport::Options options{.method = method};
  // On a large grid, a fourth digit would take longer than the trainings.
  const transport::Options for_fields{
      .method = method, .tolerance = model->outputs() > 5000 ? 1e-3 : options.tolerance};

  const std::size_t count = ensembles->means.rows();
  const std::vector<double> none(count, NAN);
  Distances found{none, none, none};
  const auto value_of = [&](const transport::Distance& distance) {
    found.unconverged += distance.converged ? 0 : 1;
    return distance.converged ? distance.value : NAN;
  };
  const Matrix<double>& quantities = ensembles->quantities;
  const std::size_t each = quantities.rows() / count;
  for (std::size_t k = 0; k < count; ++k) {
    tick(to_real(k) / to_real(count));
    found.mean[k] =
        value_of(grid.between(ensembles->means.row(k), reference->means.row(0), for_fields));
    if (quantities.columns() == 0) continue;
    const Matrix<double> samples = copy_of(algebra::rows_of(quantities, k * each, each));
    found.scalar[k] = value_of(transport::between_samples(
        leading_columns(samples, 1), leading_columns(reference->quantities, 1), options));
    if (quantities.columns() == 1) continue;
    found.pair[k] = value_of(transport::between_samples(samples, reference->quantities, options));
  }
  return found;
}

SampledResidual MeasureResidual::run(execution::Context& context, const Tick& /*tick*/) const {
  constexpr std::size_t samples = 16;
  const execution::Setup& setup = context.setup;
  Solves drawn =
      training::LoadedGenerator(setup, *generator, design).sample(0, samples, Seed(seed));
  SampledResidual found;
  if (const DiscreteEquation* equation = setup.model->equation())
    found.residual = training::rms_residual(*equation->residual(), setup.inputs, drawn);
  found.shown = std::move(drawn.solutions);
  found.shown.resize_rows(shown);
  return found;
}

}  // namespace ensgen::study
