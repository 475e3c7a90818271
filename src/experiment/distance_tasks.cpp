#include "experiment/distance_tasks.hpp"

#include <cmath>
#include <utility>

#include "algebra/subspace.hpp"
#include "transport/fields.hpp"

namespace ensgen::experiment {
namespace {

using algebra::leading_columns;

Record answer_distances(Workbench& bench, const Record& request, const Tick& tick) {
  const transport::Options options{.method = bench.spec.study.w1.value_or(transport::Method::grid)};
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
    distances(k, 0) = value_of(
        transport::between_fields(means.row(k), true_mean, bench.spec.problem.side, options));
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
