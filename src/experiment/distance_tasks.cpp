#include "experiment/distance_tasks.hpp"

#include <cmath>
#include <utility>

#include "algebra/subspace.hpp"
#include "fem/quantities.hpp"
#include "transport/fields.hpp"

namespace ensgen::experiment {
namespace {

using algebra::leading_columns;

/// Fields as W1 takes them: a mesh from a file is interpolated to a grid about as fine.
struct GridBench {
  explicit GridBench(const Workbench& bench) : side(bench.spec.problem.side) {
    const auto& mesh = bench.spec.problem.mesh;
    if (!mesh) return;
    const double root = std::pow(static_cast<double>(mesh->coordinates.rows()),
                                 1 / static_cast<double>(mesh->dimension()));
    side = std::clamp<std::size_t>(static_cast<std::size_t>(1.5 * root), 16,
                                   mesh->dimension() == 2 ? 256 : 64);
    grid = fem::on_grid(*mesh, side);
  }

  /// Both are raised first, as W1 would raise them, so that there is no mass outside the mesh.
  transport::Distance between(std::span<const double> field, std::span<const double> reference,
                              const transport::Options& options) const {
    if (side == 0) return {.value = NAN};
    if (!grid) return transport::between_fields(field, reference, side, options);
    Matrix<double> both(2, field.size());
    both.set_row(0, field);
    both.set_row(1, reference);
    const double floor = std::min(0.0, std::ranges::min(reference));
    for (double& value : both.values()) value -= floor;
    both = grid->probe(both);
    return transport::between_fields(both.row(0), both.row(1), side, options);
  }

  std::size_t side;
  std::optional<Quantity> grid;
};

Record answer_distances(Workbench& bench, const Record& request, const Tick& tick) {
  const transport::Options options{.method = bench.spec.study.w1.value_or(transport::Method::grid)};
  // On a large grid, a fourth digit would take longer than the trainings.
  const transport::Options for_fields{
      .method = options.method,
      .tolerance = bench.spec.problem.outputs > 5000 ? 1e-3 : options.tolerance};
  const auto& means = field<Matrix<double>>(request, "means");
  const auto& quantities = field<Matrix<double>>(request, "quantities");
  const auto& true_mean = field<std::vector<double>>(bench.shared, "mean");
  const auto& true_samples = field<Matrix<double>>(bench.shared, "quantities");
  std::int64_t failures = 0;
  const auto value_of = [&](const transport::Distance& found) {
    failures += found.converged ? 0 : 1;
    return found.converged ? found.value : NAN;
  };

  Matrix<double> distances(means.rows(), 3);
  std::ranges::fill(distances.values(), NAN);
  const std::size_t each = quantities.rows() / means.rows();
  for (std::size_t k = 0; k < means.rows(); ++k) {
    tick(static_cast<double>(k) / static_cast<double>(means.rows()));
    distances(k, 0) =
        value_of(bench.derived<GridBench>().between(means.row(k), true_mean, for_fields));
    if (quantities.columns() == 0) continue;
    const Matrix<double> samples = algebra::copy_of(algebra::rows_of(quantities, k * each, each));
    distances(k, 1) = value_of(transport::between_samples(
        leading_columns(samples, 1), leading_columns(true_samples, 1), options));
    if (quantities.columns() == 1) continue;
    distances(k, 2) = value_of(transport::between_samples(samples, true_samples, options));
  }
  return {{"distances", distances}, {"failures", failures}};
}

}  // namespace

QuantitySamples::QuantitySamples(const Case& spec, const Problem& problem)
    : samples_(0, spec.study.quantities.size()) {
  for (const QuantityCase& each : spec.study.quantities) {
    quantities_.push_back(problem.quantity(each.spec));
  }
}

/// None of them depends on the parameters, so each is its one probe.
Matrix<double> QuantitySamples::of(const Matrix<double>& solutions) const {
  Matrix<double> values(solutions.rows(), 0);
  for (const Quantity& quantity : quantities_) values = beside(values, quantity.probe(solutions));
  return values;
}

void QuantitySamples::add_rows(const Matrix<double>& solutions) {
  if (samples_.rows() >= most) return;
  samples_.append_rows(of(solutions));
  samples_.resize_rows(std::min(samples_.rows(), most));
}

Matrix<double> QuantitySamples::of_coordinates(const Matrix<double>& vectors,
                                               const Matrix<double>& coordinates) const {
  return algebra::Subspace{of(vectors)}.lift(coordinates);
}

Matrix<double> QuantitySamples::take() {
  return std::exchange(samples_, Matrix<double>(0, quantities_.size()));
}

Record distance_request(Matrix<double> means, Matrix<double> quantities) {
  Record request{{"task", "distances"}};
  request.emplace("means", std::move(means));
  request.emplace("quantities", std::move(quantities));
  return request;
}

Handlers distance_handlers() { return {{"distances", answer_distances}}; }

}  // namespace ensgen::experiment
