#include "experiment/sensitivity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "experiment/frame_bench.hpp"
#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

using algebra::transposed;

constexpr std::size_t parameters_a_task = 8;

/// From a sum of products of samples: that of each output's values, and then each quantity's.
std::vector<double> at_outputs(const FrameBench& frame, const Matrix<double>& products) {
  Matrix<double> symmetric(frame.rank(), frame.rank());
  for (std::size_t i = 0; i < frame.rank(); ++i) {
    for (std::size_t j = 0; j < frame.rank(); ++j)
      symmetric(i, j) = (products(i, j) + products(j, i)) / 2;
  }
  std::vector<double> values =
      algebra::quadratic_forms(algebra::copy_of(transposed(frame.subspace().basis())), symmetric);
  for (std::size_t k = frame.rank(); k < frame.width(); ++k) values.push_back(products(k, k));
  return values;
}

/// Two sets of points, A and B, and for each parameter A with that column from B. The first-order
/// index is Saltelli's of 2010, and the total one Jansen's. The answer has a row of each in turn.
Record answer_sobol(Workbench& bench, const Record& request, const Tick& tick) {
  auto& frame = bench.derived<FrameBench>();
  ConditionalGenerator& generator = frame.generator(request);
  const sampling::Inputs& inputs = bench.spec.problem.inputs;
  const Points points = Points::from(request);
  const std::size_t first = count_field(request, "parameter");
  const std::size_t count = std::min(parameters_a_task, inputs.size() - first);

  algebra::Covariance spread;
  std::vector sums(2 * count, Matrix<double>(frame.width(), frame.width()));
  for (std::size_t done = 0; done < points.count; done += prediction_block) {
    tick(static_cast<double>(done) / static_cast<double>(points.count));
    const Matrix<double> unit = unit_points(points.design, points.seed, 2 * inputs.size(), done,
                                            std::min(prediction_block, points.count - done));
    const auto half = [&](std::size_t k) {
      return inputs.at(algebra::copy_of(
          transposed(rows_of(transposed(unit), k * inputs.size(), inputs.size()))));
    };
    const Matrix<double> a = half(0);
    const Matrix<double> b = half(1);
    const Matrix<double> at_a = frame.samples(generator, a);
    Matrix<double> at_b = frame.samples(generator, b);
    spread.merge(algebra::Covariance(at_a));
    spread.merge(algebra::Covariance(at_b));
    centre(at_b);
    for (std::size_t k = 0; k < count; ++k) {
      Matrix<double> mixed = a;
      for (std::size_t i = 0; i < a.rows(); ++i) mixed(i, first + k) = b(i, first + k);
      const Matrix<double> change = plus(frame.samples(generator, mixed), -1, at_a);
      algebra::multiply(sums[2 * k], transposed(at_b), change, 1);
      algebra::multiply(sums[2 * k + 1], transposed(change), change, 1);
    }
  }

  const std::vector<double> variances = at_outputs(frame, spread.matrix());
  Matrix<double> indices(sums.size(), variances.size());
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const auto divisor = static_cast<double>(points.count * (1 + k % 2));
    std::ranges::transform(
        at_outputs(frame, sums[k]), variances, indices.row(k).begin(),
        [&](double sum, double variance) { return variance > 0 ? sum / divisor / variance : 0; });
  }
  return {{"indices", std::move(indices)}};
}

/// NaN for an output that varies only by rounding.
std::vector<double> relative_errors(const FoldGenerators& generators) {
  const Folds& folds = generators.folds();
  const std::size_t rank = folds.frame().rank();
  const Matrix<double> of_quantities = folds.quantities();
  statistics::Moments truth(folds.run().outputs() + of_quantities.columns());
  std::vector<double> errors(truth.mean().size());
  for (std::size_t i = 0; i < folds.solves(); ++i) {
    const std::span<const double> sample = generators.predictions().row(i);
    const Matrix<double> field =
        folds.frame().lift({1, rank, {sample.begin(), sample.first(rank).end()}});
    std::vector<double> solved(errors.size());
    std::ranges::copy(of_quantities.row(i),
                      std::ranges::copy(folds.data().solutions.row(i), solved.begin()).out);
    truth.add(solved);
    for (std::size_t j = 0; j < errors.size(); ++j) {
      errors[j] += std::pow(
          solved[j] - (j < field.columns() ? field(0, j) : sample[rank + j - field.columns()]), 2);
    }
  }
  const std::vector<double> deviations = truth.standard_deviation();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    const bool varies = deviations[j] > 1e-12 * std::abs(truth.mean()[j]);
    errors[j] =
        varies ? std::sqrt(errors[j] / static_cast<double>(folds.solves())) / deviations[j] : NAN;
  }
  return errors;
}

}  // namespace

Sensitivity compute_sensitivity(const FoldGenerators& generators) {
  const Folds& folds = generators.folds();
  const Run& run = folds.run();
  const std::size_t parameters = run.spec->problem.inputs.size();
  const std::size_t groups = (parameters + parameters_a_task - 1) / parameters_a_task;
  // By an operation count, they may take about four seconds of one core.
  const double seconds_a_point =
      generators.sample_seconds() * static_cast<double>(parameters + 2 * groups);
  const std::size_t count =
      std::bit_floor(static_cast<std::size_t>(std::clamp(0.5 / seconds_a_point, 1024.0, 16384.0)));

  const auto points = [&](std::size_t fold) {
    return Points{sampling::Design::sobol, folds.set().seed.child("sensitivity").child(fold), 0,
                  count};
  };
  const auto key = [&](std::size_t task) {
    return generators.points_key(task / groups, std::format("sobol/{}", task % groups),
                                 points(task / groups));
  };
  const auto request = [&](std::size_t task) {
    Record asked = points_request("sobol", generators.model(task / groups), points(task / groups));
    asked.emplace("parameter", narrow<std::int64_t>(task % groups * parameters_a_task));
    return asked;
  };
  run.plan->add(
      {.stage = "sensitivity",
       .count = folds.count() * groups,
       .seconds = seconds_a_point * static_cast<double>(count) / static_cast<double>(groups),
       .key = key,
       .request = request});
  run.plan->run();

  Sensitivity result{.held_out_error = relative_errors(generators)};
  const std::size_t columns = result.held_out_error.size();
  result.indices.fill(Matrix<double>(parameters, columns));
  const statistics::Replicates replicates(folds.count(), run.spec->estimate.confidence);
  for (std::size_t group = 0; group < groups; ++group) {
    std::vector<Matrix<double>> by_fold(folds.count());
    for (std::size_t fold = 0; fold < folds.count(); ++fold) {
      by_fold[fold] =
          field<Matrix<double>>(run.journal->read(key(fold * groups + group)), "indices");
    }
    std::vector<double> values(by_fold.size());
    for (std::size_t e = 0; e < by_fold[0].values().size(); ++e) {
      const std::size_t row = e / columns;
      std::ranges::transform(by_fold, values.begin(),
                             [&](const auto& each) { return each.values()[e]; });
      const auto found =
          statistics::sobol_index(values, result.held_out_error[e % columns], replicates);
      for (std::size_t part = 0; part < found.size(); ++part) {
        result.indices[row % 2 * 3 + part](group * parameters_a_task + row / 2, e % columns) =
            found[part];
      }
    }
  }
  return result;
}

Handlers sensitivity_handlers() { return {{"sobol", answer_sobol}}; }

}  // namespace ensgen::experiment
