#include "estimate/sensitivity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::estimate {
namespace {

using algebra::transposed;

/// A row for each parameter, and a column for each output and quantity.
struct IndexRows {
  Matrix<double> first;
  Matrix<double> total;
};

/// Two sets of points, A and B, and for each parameter A with that column from B. The first-order
/// index is Saltelli's of 2010, and the total one Jansen's.
struct PickFreeze {
  static constexpr const char* kind = "sobol";

  FoldGenerator generator;
  sampling::Stretch points;
  std::size_t first_parameter;
  std::size_t parameters;

  IndexRows run(execution::Context& context, const Tick& tick) const {
    const sampling::Inputs& inputs = context.setup.inputs;
    algebra::Covariance spread;
    std::vector products(parameters, Matrix<double>(generator.width(), generator.width()));
    std::vector squares = products;
    for (std::size_t done = 0; done < points.count; done += prediction_block) {
      tick(to_real(done) / to_real(points.count));
      const Matrix<double> unit =
          unit_points(points.design, Seed(points.seed), 2 * inputs.size(), done,
                      std::min(prediction_block, points.count - done));
      const auto half = [&](std::size_t k) {
        return inputs.at(transpose_of(rows_of(transposed(unit), k * inputs.size(), inputs.size())));
      };
      const Matrix<double> a = half(0);
      const Matrix<double> b = half(1);
      const Matrix<double> at_a = generator.samples(context, a);
      Matrix<double> at_b = generator.samples(context, b);
      spread.merge(algebra::Covariance(at_a));
      spread.merge(algebra::Covariance(at_b));
      centre(at_b);
      for (std::size_t k = 0; k < parameters; ++k) {
        Matrix<double> mixed = a;
        for (std::size_t i = 0; i < a.rows(); ++i)
          mixed(i, first_parameter + k) = b(i, first_parameter + k);
        const Matrix<double> change = plus(generator.samples(context, mixed), -1, at_a);
        algebra::multiply(products[k], transposed(at_b), change, 1);
        algebra::multiply(squares[k], transposed(change), change, 1);
      }
    }
    const std::vector<double> variances = at_outputs(spread.matrix());
    return {shares(products, points.count, variances),
            shares(squares, 2 * points.count, variances)};
  }

  /// From a sum of products of samples: that of each output's values, and then each quantity's.
  std::vector<double> at_outputs(const Matrix<double>& products) const {
    const algebra::Subspace& basis = generator.space->basis;
    Matrix<double> symmetric(basis.rank(), basis.rank());
    for (std::size_t i = 0; i < basis.rank(); ++i) {
      for (std::size_t j = 0; j < basis.rank(); ++j)
        symmetric(i, j) = (products(i, j) + products(j, i)) / 2;
    }
    std::vector<double> values = algebra::quadratic_forms(transpose_of(basis.basis()), symmetric);
    for (std::size_t k = basis.rank(); k < generator.width(); ++k) values.push_back(products(k, k));
    return values;
  }

  Matrix<double> shares(const std::vector<Matrix<double>>& sums, std::size_t divisor,
                        const std::vector<double>& variances) const {
    Matrix<double> indices(sums.size(), variances.size());
    for (std::size_t k = 0; k < sums.size(); ++k) {
      std::ranges::transform(at_outputs(sums[k]), variances, indices.row(k).begin(),
                             [&](double sum, double variance) {
                               return variance > 0 ? sum / to_real(divisor) / variance : 0;
                             });
    }
    return indices;
  }
};

/// NaN for an output that varies only by rounding.
std::vector<double> relative_errors(const ControlVariate& variate) {
  const Folds& folds = variate.folds();
  const Matrix<double> quantities = folds.quantities();
  std::vector<double> errors = variate.held_out_errors();
  for (std::size_t k = 0; k < quantities.columns(); ++k) {
    errors.push_back(statistics::rms_distance(
        quantities.column(k), variate.predictions().column(folds.basis().rank() + k)));
  }
  for (std::size_t j = 0; const Matrix<double>* solved : {&folds.data().solutions, &quantities}) {
    statistics::Moments truth(solved->columns());
    truth.add_rows(*solved);
    for (std::size_t k = 0; const double deviation : truth.standard_deviation()) {
      errors[j++] /= deviation > 1e-12 * std::abs(truth.mean()[k++]) ? deviation : NAN;
    }
  }
  return errors;
}

}  // namespace

Sensitivity sobol_indices(const ControlVariate& variate) {
  constexpr std::size_t in_a_task = 8;
  const Folds& folds = variate.folds();
  const std::size_t parameters = folds.data().parameters.columns();
  const std::size_t groups = (parameters + in_a_task - 1) / in_a_task;
  // By an operation count, they may take about four seconds of one core.
  const double seconds_a_point = variate.sample_seconds() * to_real(parameters + 2 * groups);
  const std::size_t count =
      std::bit_floor(static_cast<std::size_t>(std::clamp(0.5 / seconds_a_point, 1024.0, 16384.0)));
  const auto task = [&](std::size_t i) {
    const Seed seed = folds.set().seed().child("sensitivity").child(i / groups);
    const std::size_t first = i % groups * in_a_task;
    return PickFreeze{variate.of_fold(i / groups),
                      {sampling::Design::sobol, seed.bits(), 0, count},
                      first,
                      std::min(in_a_task, parameters - first)};
  };
  const auto answers =
      folds.executor().map({.stage = "sensitivity",
                            .count = folds.count() * groups,
                            .seconds = seconds_a_point * to_real(count) / to_real(groups)},
                           task);

  Sensitivity found{.held_out_error = relative_errors(variate)};
  const statistics::Replicates replicates(folds.count(), folds.options().confidence);
  std::vector<IndexRows> by_fold(folds.count());
  const auto combined = [&](Matrix<double> IndexRows::* order, std::size_t row) {
    statistics::Intervals all;
    std::vector<double> values(by_fold.size());
    for (std::size_t j = 0; j < found.held_out_error.size(); ++j) {
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = (by_fold[k].*order)(row, j);
      all.push_back(sobol_index(values, found.held_out_error[j], replicates));
    }
    return all;
  };
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t k = 0; k < by_fold.size(); ++k) by_fold[k] = answers[k * groups + group];
    for (std::size_t row = 0; row < by_fold[0].first.rows(); ++row) {
      found.first.push_back(combined(&IndexRows::first, row));
      found.total.push_back(combined(&IndexRows::total, row));
    }
  }
  return found;
}

}  // namespace ensgen::estimate
