#include "experiment/folds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <utility>

#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

using algebra::leading_columns;
using statistics::most_folds;

/// The rows before `end` that are, or are not, in a fold.
Matrix<double> rows_by_fold(const Matrix<double>& all, std::size_t end, std::size_t fold,
                            bool inside) {
  return rows_where(all,
                    [&](std::size_t i) { return i < end && (i % most_folds == fold) == inside; });
}

Matrix<double> minus(Matrix<double> a, const Matrix<double>& b) {
  return plus(std::move(a), -1, b);
}

/// Where the tasks of a fold's samples begin, and the last ends. A larger count only adds cuts
/// after those of a smaller power of two, and a count that is one has a cut in its middle.
std::vector<std::size_t> cuts_of(std::size_t count) {
  std::vector<std::size_t> cuts{0};
  while (cuts.back() < count) {
    const std::size_t done = cuts.back();
    const std::size_t longest = std::max<std::size_t>(8192, std::bit_floor(done) / 16);
    cuts.push_back(std::min(count, done + std::clamp<std::size_t>(done, 128, longest)));
  }
  return cuts;
}

}  // namespace

Folds::Folds(SolveSet set, std::size_t solves, std::size_t training) : set_(std::move(set)) {
  Plan& plan = *run().plan;
  plan.add(set_.step(solves));
  plan.run();
  data_ = set_.dataset(solves);
  solution_means_ = means_by_fold(data_.solutions);

  // Models are stored in the frame's coordinates, which rounding decides in part. So it is stored.
  training = std::min(training, solves);
  const auto learnt = [&] {
    return algebra::copy_of(algebra::rows_of(data_.solutions, 0, training));
  };
  levelling_ = run().spec->problem.output_names.empty()
                   ? algebra::Levelling(std::vector(run().outputs(), 1.0))
                   : algebra::Levelling(learnt());
  const std::string key = std::format("{}/frame/{}", set_.name, training);
  Record stored;
  if (run().journal->contains(key)) {
    stored = run().journal->read(key);
  } else {
    algebra::Embedding made = algebra::span_of(levelling_.apply(learnt()));
    stored.emplace("frame", levelling_.undo(std::move(made.subspace.vectors)));
    stored.emplace("coordinates", std::move(made.coordinates));
    run().journal->append(key, encode(stored));
  }
  plan.share(stored);
  framed_ = {{take<Matrix<double>>(stored, "frame")}, take<Matrix<double>>(stored, "coordinates")};
}

Matrix<double> Folds::quantities() const {
  Matrix<double> all(solves(), 0);
  for (const QuantityCase& each : run().spec->estimate.quantities) {
    const Quantity quantity = run().problem->quantity(each.spec);
    all = beside(all,
                 {solves(), 1, quantity.values(data_.parameters, quantity.probe(data_.solutions))});
  }
  return all;
}

Matrix<double> Folds::means_by_fold(const Matrix<double>& by_solve) {
  Matrix<double> means(std::min(most_folds, by_solve.rows()), by_solve.columns());
  for (std::size_t fold = 0; fold < means.rows(); ++fold) {
    statistics::Moments moments(means.columns());
    for (std::size_t i = fold; i < by_solve.rows(); i += most_folds) moments.add(by_solve.row(i));
    means.set_row(fold, moments.mean());
  }
  return means;
}

double Folds::rms_halfwidth(const Matrix<double>& by_fold, std::span<const double> allowances,
                            bool as_guide) const {
  const statistics::Replicates replicates(count(), run().spec->estimate.confidence);
  const Matrix<double> by_column = algebra::copy_of(algebra::transposed(by_fold));
  std::vector<double> halfwidths(by_column.rows());
  for (std::size_t j = 0; j < halfwidths.size(); ++j) {
    halfwidths[j] =
        replicates.halfwidth(by_column.row(j)) + (allowances.empty() ? 0 : allowances[j]);
    if (as_guide && !run().spec->estimate.tolerance) halfwidths[j] *= levelling_.factors[j];
  }
  return statistics::rms(halfwidths);
}

FoldGenerators::FoldGenerators(const Folds& folds, std::string generator)
    : folds_(&folds),
      generator_(std::move(generator)),
      predictions_(folds.solves(),
                   folds.frame().rank() + folds.run().spec->estimate.quantities.size()),
      generated_(folds.count(), algebra::Covariance(Matrix<double>(1, predictions_.columns()))),
      last_change_(folds.count(), predictions_.columns()) {
  if (!is_none()) fit_and_predict();
  allow_for_skew();
}

bool FoldGenerators::extrapolates() const {
  return !is_none() && generator_ != "minimal-residual" &&
         folds_->run().spec->problem.inputs.have_long_tails();
}

void FoldGenerators::allow_for_skew() {
  using algebra::rows_of;
  using algebra::transposed;
  constexpr std::size_t block = 64;
  const statistics::Replicates replicates(folds_->count(), folds_->run().spec->estimate.confidence);
  const Matrix<double>& solutions = folds_->data().solutions;
  const Matrix<double> predicted = leading_columns(predictions_, folds_->frame().rank());
  const bool guesses = extrapolates();
  for (std::size_t first = 0; first < solutions.columns(); first += block) {
    // g - u, but for a constant.
    const std::size_t count = std::min(block, solutions.columns() - first);
    Matrix<double> residuals = algebra::copy_of(rows_of(transposed(solutions), first, count));
    if (!is_none()) {
      algebra::multiply(residuals, rows_of(transposed(folds_->frame().basis()), first, count),
                        transposed(predicted), -1);
    }
    for (std::size_t j = 0; j < count; ++j) {
      allowances_.push_back(replicates.allowance(residuals.row(j)));
      if (!guesses) continue;
      allowances_.back() +=
          statistics::beyond_the_solves(solutions.column(first + j), residuals.row(j)).mean;
    }
  }
}

std::string FoldGenerators::fit_key(std::size_t fold) const {
  return std::format("{}/model/{}/{:016x}/{}/{}/{}", folds_->set().name, generator_,
                     folds_->run().spec->hash("generator." + generator_ + '.'),
                     folds_->run().spec->estimate.keep, folds_->coordinates().rows(), fold);
}

std::string FoldGenerators::sample_key(std::size_t fold, const std::string& which) const {
  return std::format("{}/{:016x}/{}", fit_key(fold),
                     folds_->run().spec->hash("estimate.quantities."), which);
}

std::string FoldGenerators::points_key(std::size_t fold, const std::string& what,
                                       const Points& points) const {
  return sample_key(
      fold, std::format("{}/{}/{}+{}", what, name_of(points.design), points.first, points.count));
}

std::string FoldGenerators::identity() const {
  return points_key(0, std::format("solves/{}", folds_->solves()), points(0, 0, generated_each_));
}

FoldModel FoldGenerators::model(std::size_t fold) const {
  return {generator_, fit_key(fold), subrecord(fit(fold), "model")};
}

Points FoldGenerators::points(std::size_t fold, std::size_t first, std::size_t count) const {
  return {folds_->run().spec->estimate.generated_design,
          folds_->set().seed.child("generated").child(fold), first, count};
}

Step FoldGenerators::fit_step(std::size_t fold) const {
  const std::size_t training = folds_->coordinates().rows();
  const auto request = [this, fold, training](std::size_t) {
    return fold_fit_request(generator_, fit_key(fold),
                            {rows_by_fold(folds_->data().parameters, training, fold, false),
                             rows_by_fold(folds_->coordinates(), training, fold, false)},
                            folds_->set().seed.child("fit").child(fold));
  };
  return {.stage = training_stage,
          .seconds = 1e-8 * std::pow(static_cast<double>(training), 3),
          .key = [key = fit_key(fold)](std::size_t) { return key; },
          .request = request,
          .on_gpu = folds_->run().spec->trains_on_gpu(generator_)};
}

Step FoldGenerators::prediction_step(std::size_t fold) const {
  const std::size_t solves = folds_->solves();
  const auto request = [this, fold, solves](std::size_t) {
    return predict_request(model(fold),
                           rows_by_fold(folds_->data().parameters, solves, fold, true));
  };
  return {.stage = "checks",
          .seconds = 1e-5 * static_cast<double>(solves),
          .key = [key = sample_key(fold, std::format("held-out/{}", solves))](
                     std::size_t) { return key; },
          .request = request};
}

void FoldGenerators::fit_and_predict() {
  const Run& run = folds_->run();
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    run.plan->add(prediction_step(fold), run.plan->add(fit_step(fold)));
  }
  run.plan->run();
  sample_seconds_ = field<double>(fit(0), "sample_seconds");
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    const Record answer = run.journal->read(prediction_step(fold).key(0));
    const auto& samples = field<Matrix<double>>(answer, "samples");
    for (std::size_t i = 0; i < samples.rows(); ++i) {
      predictions_.set_row(i * most_folds + fold, samples.row(i));
    }
  }
}

double FoldGenerators::held_out_error() const {
  const Matrix<double>& truth = folds_->coordinates();
  Matrix<double> predicted = leading_columns(predictions_, truth.columns());
  predicted.resize_rows(truth.rows());
  const Matrix<double> errors = minus(std::move(predicted), truth);
  return std::sqrt(algebra::dot(errors.values(), errors.values()) /
                   static_cast<double>(truth.rows() * folds_->run().outputs()));
}

void FoldGenerators::generate(std::size_t each) {
  if (is_none()) return;
  const Run& run = folds_->run();
  const std::vector<std::size_t> cuts = cuts_of(each);
  const auto stretch = [&](std::size_t fold, std::size_t i) {
    return points(fold, cuts[i], cuts[i + 1] - cuts[i]);
  };
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const std::size_t count = cuts[i + 1] - cuts[i];
    run.plan->add(
        {.stage = "generated",
         .count = folds_->count(),
         .seconds = sample_seconds_ * static_cast<double>(count),
         .key = [&, i](std::size_t k) { return points_key(k, "covariance", stretch(k, i)); },
         .request =
             [&, i](std::size_t k) {
               return points_request("covariance", model(k), stretch(k, i));
             },
         .units = [count](std::size_t) { return count; }});
  }
  run.plan->run();

  generated_each_ = each;
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    algebra::Covariance& total = generated_[fold] = {};
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      total.merge(
          algebra::Covariance(run.journal->read(points_key(fold, "covariance", stretch(fold, i)))));
      if (2 * cuts[i + 1] <= each) last_change_.set_row(fold, total.mean());
    }
    const std::span<double> change = last_change_.row(fold);
    std::ranges::transform(total.mean(), change, change.begin(), std::minus());
  }
}

Matrix<double> FoldGenerators::samples(std::size_t each) const {
  const Run& run = folds_->run();
  Matrix<double> all(each * folds_->count(), predictions_.columns());
  if (each == 0) return all;
  const auto key = [&](std::size_t k) { return points_key(k, "samples", points(k, 0, each)); };
  const auto request = [&](std::size_t k) {
    return predict_request(model(k), points(k, 0, each).draw(*run.spec));
  };
  run.plan->add({.stage = "ranked",
                 .count = folds_->count(),
                 .seconds = sample_seconds_ * static_cast<double>(each),
                 .key = key,
                 .request = request,
                 .units = [each](std::size_t) { return each; }});
  run.plan->run();
  for (std::size_t k = 0; k < folds_->count(); ++k) {
    const Record answer = run.journal->read(key(k));
    std::ranges::copy(field<Matrix<double>>(answer, "samples").values(), all.row(k * each).begin());
  }
  return all;
}

Matrix<double> FoldGenerators::solution_means_minus(const Matrix<double>& samples) const {
  const algebra::Subspace& frame = folds_->frame();
  return minus(folds_->solution_means(), frame.lift(leading_columns(samples, frame.rank())));
}

double FoldGenerators::halfwidth() const {
  Matrix<double> generated(folds_->count(), predictions_.columns());
  for (std::size_t k = 0; k < generated.rows(); ++k) generated.set_row(k, generated_[k].mean());
  return folds_->rms_halfwidth(
      solution_means_minus(minus(Folds::means_by_fold(predictions_), generated)), allowances_,
      false);
}

double FoldGenerators::halfwidth_from_solves() const {
  return folds_->rms_halfwidth(solution_means_minus(Folds::means_by_fold(predictions_)),
                               allowances_, true);
}

double FoldGenerators::halfwidth_from_generated() const {
  const algebra::Subspace& frame = folds_->frame();
  return folds_->rms_halfwidth(frame.lift(leading_columns(last_change_, frame.rank())), {}, true);
}

}  // namespace ensgen::experiment
