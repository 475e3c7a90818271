#include "estimate/control_variate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/format.hpp"
#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::estimate {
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

ControlVariate::ControlVariate(const Folds& folds, std::string generator)
    : folds_(&folds),
      generator_(std::move(generator)),
      predictions_(folds.solves(), folds.basis().rank() + folds.options().quantities.size()),
      generated_(folds.count(), algebra::Covariance(Matrix<double>(1, predictions_.columns()))),
      last_change_(folds.count(), predictions_.columns()) {}

ControlVariate ControlVariate::fit(const Folds& folds, std::string generator) {
  ControlVariate made(folds, std::move(generator));
  if (!made.is_none()) made.fit_and_predict();
  made.measure_residuals();
  return made;
}

bool ControlVariate::extrapolates() const {
  const execution::Setup& setup = folds_->executor().setup();
  return !is_none() && !setup.generators.at(generator_).solves_the_equation &&
         setup.inputs.have_long_tails();
}

std::string ControlVariate::fit_key(std::size_t fold) const {
  const Options& options = folds_->options();

  return formatted("{}/model/{}/{:016x}/{}/{}/{}{}", folds_->set().name(), generator_,
                   is_none() ? 0 : folds_->executor().setup().generators.at(generator_).digest,
                   options.keep, folds_->coordinates().rows(), fold,
                   key_suffix(options.generated_design));
}

std::string ControlVariate::identity() const {
  return formatted("{}/{}/{}/{}", fit_key(0), folds_->space().name(), folds_->solves(),
                   generated_each_);
}

training::Fitted ControlVariate::fitted(std::size_t fold) const {
  return folds_->executor().read<training::Fitted>(fit_key(fold));
}

FoldGenerator ControlVariate::of_fold(std::size_t fold) const {
  return {
      folds_->space(), generator_, {fit_key(fold), [this, fold] { return fitted(fold).model; }}};
}

training::SavedGenerator ControlVariate::saved() const {
  return {
      .name = generator_,
      .fits = mapped(counting(folds_->count()), [this](std::size_t fold) { return fitted(fold); }),
      .basis = folds_->basis(),
      .held_out_predictions = leading_columns(predictions_, folds_->basis().rank()),
      .held_out_errors = errors_};
}

Seed ControlVariate::generated_seed(std::size_t fold) const {
  return folds_->set().seed().child("generated").child(fold);
}

void ControlVariate::fit_and_predict() {
  execution::Executor& executor = folds_->executor();
  const Matrix<double>& parameters = folds_->data().parameters;
  const std::size_t training = folds_->coordinates().rows();
  std::vector<execution::Answers<Matrix<double>>> held_out;
  held_out.reserve(folds_->count());
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    const auto outside = [&, fold] {
      return Solves{rows_by_fold(parameters, training, fold, false),
                    rows_by_fold(folds_->coordinates(), training, fold, false)};
    };
    const auto inside = [&, fold] {
      return rows_by_fold(parameters, parameters.rows(), fold, true);
    };
    const auto fits =
        executor.add_one({.stage = execution::training_stage,
                          .seconds = 1e-8 * std::pow(to_real(training), 3),
                          .on_gpu = executor.setup().generators.at(generator_).trains_on_gpu},
                         FitFold{folds_->space(),
                                 generator_,
                                 {fit_key(fold), outside},
                                 folds_->options().keep,
                                 folds_->set().seed().child("fit").child(fold).bits(),
                                 fit_key(fold)});
    held_out.push_back(executor.add_one(
        {.stage = "checks", .seconds = 1e-5 * to_real(parameters.rows()), .after = fits.step()},
        Predict{of_fold(fold), {formatted("held-out/{}", parameters.rows()), inside}}));
  }
  executor.run();

  sample_seconds_ = fitted(0).sample_seconds.value_or(0);
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    const Matrix<double> samples = held_out[fold][0];
    for (std::size_t i = 0; i < samples.rows(); ++i) {
      predictions_.set_row(i * most_folds + fold, samples.row(i));
    }
  }
}

void ControlVariate::measure_residuals() {
  using algebra::rows_of;
  using algebra::transposed;
  constexpr std::size_t block = 64;
  const statistics::Replicates replicates(folds_->count(), folds_->options().confidence);
  const algebra::Subspace& basis = folds_->basis();
  const Matrix<double> predicted = leading_columns(predictions_, basis.rank());
  const bool guesses = extrapolates();
  for (std::size_t first = 0; first < folds_->model().outputs(); first += block) {
    const std::size_t count = std::min(block, folds_->model().outputs() - first);
    const Matrix<double> solved =
        copy_of(rows_of(transposed(folds_->data().solutions), first, count));
    Matrix<double> residuals = solved;  // g - u, but for the origin
    algebra::multiply(residuals, rows_of(transposed(basis.basis()), first, count),
                      transposed(predicted), -1);
    for (std::size_t j = 0; j < count; ++j) {
      allowances_.push_back(
          statistics::mean_allowance(solved.row(j), residuals.row(j), replicates, guesses));
      for (double& residual : residuals.row(j)) residual += basis.origin()[first + j];
      errors_.push_back(statistics::rms(residuals.row(j)));
    }
  }
}

double ControlVariate::held_out_error() const {
  const Matrix<double>& truth = folds_->coordinates();
  Matrix<double> predicted = leading_columns(predictions_, truth.columns());
  predicted.resize_rows(truth.rows());
  const Matrix<double> errors = minus(std::move(predicted), truth);
  return std::sqrt(algebra::dot(errors.values(), errors.values()) /
                   to_real(truth.rows() * folds_->model().outputs()));
}

void ControlVariate::generate(std::size_t each) {
  if (is_none()) return;
  const std::vector<std::size_t> cuts = cuts_of(each);
  std::vector<execution::Answers<algebra::Covariance>> parts;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const std::size_t count = cuts[i + 1] - cuts[i];
    const auto task = [this, count, first = cuts[i]](std::size_t fold) {
      return SampleCovariance{
          of_fold(fold),
          {folds_->options().generated_design, generated_seed(fold).bits(), first, count}};
    };
    parts.push_back(folds_->executor().add({.stage = "generated",
                                            .count = folds_->count(),
                                            .seconds = sample_seconds_ * to_real(count),
                                            .units = [count](std::size_t) { return count; }},
                                           task));
  }
  folds_->executor().run();

  generated_each_ = each;
  for (std::size_t fold = 0; fold < folds_->count(); ++fold) {
    algebra::Covariance& total = generated_[fold] = {};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      total.merge(parts[i][fold]);
      if (2 * cuts[i + 1] <= each) last_change_.set_row(fold, total.mean());
    }
    const std::span<double> change = last_change_.row(fold);
    std::ranges::transform(total.mean(), change, change.begin(), std::minus());
  }
}

Matrix<double> ControlVariate::samples(std::size_t each) const {
  Matrix<double> all(0, predictions_.columns());
  if (each == 0) return all;
  const auto task = [&](std::size_t fold) {
    const auto points = [=, this] {
      return folds_->executor().setup().inputs.draw(folds_->options().generated_design,
                                                    generated_seed(fold), 0, each);
    };
    return Predict{of_fold(fold), {formatted("generated/{}", each), points}};
  };
  const auto by_fold = folds_->executor().map({.stage = "ranked",
                                               .count = folds_->count(),
                                               .seconds = sample_seconds_ * to_real(each),
                                               .units = [each](std::size_t) { return each; }},
                                              task);
  for (std::size_t fold = 0; fold < by_fold.size(); ++fold) all.append_rows(by_fold[fold]);
  return all;
}

Matrix<double> ControlVariate::solution_means_minus(const Matrix<double>& samples) const {
  const algebra::Subspace& basis = folds_->basis();
  return minus(folds_->solution_means(), basis.lift(leading_columns(samples, basis.rank())));
}

double ControlVariate::rms_halfwidth(const Matrix<double>& by_fold,
                                     std::span<const double> allowances,
                                     bool on_common_scale) const {
  const statistics::Replicates replicates(folds_->count(), folds_->options().confidence);
  const Matrix<double> by_output = algebra::transpose_of(by_fold);
  std::vector<double> halfwidths(by_output.rows());
  for (std::size_t j = 0; j < halfwidths.size(); ++j) {
    halfwidths[j] =
        replicates.halfwidth(by_output.row(j)) + (allowances.empty() ? 0 : allowances[j]);
    if (on_common_scale) halfwidths[j] *= folds_->scaling().factors[j];
  }
  return statistics::rms(halfwidths);
}

double ControlVariate::halfwidth() const {
  Matrix<double> generated(folds_->count(), predictions_.columns());
  for (std::size_t k = 0; k < generated.rows(); ++k) generated.set_row(k, generated_[k].mean());
  return rms_halfwidth(solution_means_minus(minus(means_by_fold(predictions_), generated)),
                       allowances_, false);
}

double ControlVariate::halfwidth_from_solves() const {
  return rms_halfwidth(solution_means_minus(means_by_fold(predictions_)), allowances_,
                       !folds_->options().tolerance);
}

double ControlVariate::halfwidth_from_generated() const {
  const algebra::Subspace& basis = folds_->basis();
  return rms_halfwidth(basis.lift(leading_columns(last_change_, basis.rank())), {},
                       !folds_->options().tolerance);
}

}  // namespace ensgen::estimate
