#include "estimate/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "statistics/tails.hpp"

namespace ensgen::estimate {
namespace {

using algebra::rows_of;
using algebra::transposed;

/// All that is the same for every output, as rows of a sample's length.
struct GeneratorSummary {
  Matrix<double> predictions;  // for each solve
  Matrix<double> means;        // for each fold
  std::vector<Matrix<double>> covariances;
  Matrix<double> samples;
  bool extrapolates;
  double confidence;
};

/// Each has a row in `solved`, and in `decoder`, which maps a sample to that output.
struct OutputBlock {
  std::vector<double> origin;
  Matrix<double> decoder;
  Matrix<double> solved;

  /// A row for each of some outputs, and a column for each sample.
  Matrix<double> decoded(const Matrix<double>& samples, std::size_t first,
                         std::size_t count) const {
    Matrix<double> values(count, samples.rows());
    for (std::size_t j = 0; j < count; ++j) std::ranges::fill(values.row(j), origin[first + j]);
    algebra::multiply(values, rows_of(decoder, first, count), transposed(samples), 1);
    return values;
  }
};

struct BlockStatistics {
  static constexpr const char* kind = "statistics";

  execution::Shared<GeneratorSummary> summary;
  execution::Input<OutputBlock> outputs;
  std::vector<double> levels;
  std::vector<double> thresholds;

  Statistics run(execution::Context& context, const Tick& tick) const {
    const Matrix<double> predicted = outputs->decoded(summary->predictions, 0, size());
    Statistics found = moments(predicted);
    if (levels.empty() && thresholds.empty()) return found;

    constexpr std::size_t at_once = 64;
    auto& tails = context.derived<statistics::TailEstimator>(
        summary, predicted.columns(), summary->means.rows(), summary->confidence);
    found.quantiles.resize(levels.size());
    found.exceedances.resize(thresholds.size());
    Matrix<double> generated;
    for (std::size_t j = 0; j < size(); ++j) {
      if (j % at_once == 0) {
        tick(to_real(j) / to_real(size()));
        generated = outputs->decoded(summary->samples, j, std::min(at_once, size() - j));
      }
      tails.observe({outputs->solved.row(j), predicted.row(j)}, generated.row(j % at_once));
      for (std::size_t k = 0; k < levels.size(); ++k)
        found.quantiles[k].push_back(tails.quantile(levels[k]));
      for (std::size_t k = 0; k < thresholds.size(); ++k)
        found.exceedances[k].push_back(tails.exceedance(thresholds[k]));
    }
    return found;
  }

  std::size_t size() const { return outputs->origin.size(); }

  Statistics moments(const Matrix<double>& predicted) const {
    const Matrix<double> means = outputs->decoded(summary->means, 0, size());
    Matrix<double> by_fold(means.columns(), size());
    for (std::size_t k = 0; k < by_fold.rows(); ++k)
      by_fold.set_row(k, algebra::quadratic_forms(outputs->decoder, summary->covariances[k]));
    const Matrix<double> variances = algebra::transpose_of(by_fold);

    const statistics::Replicates replicates(means.columns(), summary->confidence);
    Statistics found;
    for (std::size_t j = 0; j < size(); ++j) {
      const statistics::MeanAndSpread own =
          estimate_moments({outputs->solved.row(j), predicted.row(j)}, means.row(j),
                           variances.row(j), replicates, summary->extrapolates);
      found.mean.push_back(own.mean);
      found.mean_halfwidth.push_back(own.mean_halfwidth);
      found.deviation.push_back(own.deviation);
      found.deviation_halfwidth.push_back(own.deviation_halfwidth);
    }
    return found;
  }
};

OutputBlock output_block(const ControlVariate& variate, std::size_t first, std::size_t count) {
  const Folds& folds = variate.folds();
  const std::span<const double> origin = folds.basis().origin().subspan(first, count);
  return {{origin.begin(), origin.end()},
          beside(copy_of(rows_of(transposed(folds.basis().basis()), first, count)),
                 Matrix<double>(count, folds.options().quantities.size())),
          copy_of(rows_of(transposed(folds.data().solutions), first, count))};
}

OutputBlock quantity_block(const ControlVariate& variate, std::size_t index,
                           const std::vector<double>& solved) {
  Matrix<double> decoder(1, variate.predictions().columns());
  decoder(0, variate.folds().basis().rank() + index) = 1;
  // Without a generator every sample is zero, and this keeps residuals small beside an offset.
  return {{variate.is_none() ? solved.front() : 0}, decoder, as_row(solved)};
}

GeneratorSummary summary_of(const ControlVariate& variate, Matrix<double> samples) {
  GeneratorSummary summary{.predictions = variate.predictions(),
                           .means = {0, variate.predictions().columns()},
                           .samples = std::move(samples),
                           .extrapolates = variate.extrapolates(),
                           .confidence = variate.folds().options().confidence};
  for (const algebra::Covariance& fold : variate.generated()) {
    summary.means.append_rows(as_row(fold.mean()));
    summary.covariances.push_back(fold.matrix());
  }
  return summary;
}

}  // namespace

statistics::Interval Statistics::mean_at(std::size_t output) const {
  return {mean[output], mean[output] - mean_halfwidth[output],
          mean[output] + mean_halfwidth[output]};
}

statistics::Interval Statistics::deviation_at(std::size_t output) const {
  return {deviation[output], std::max(deviation[output] - deviation_halfwidth[output], 0.0),
          deviation[output] + deviation_halfwidth[output]};
}

void Statistics::append(const Statistics& more) {
  for (const auto column : {&Statistics::mean, &Statistics::mean_halfwidth, &Statistics::deviation,
                            &Statistics::deviation_halfwidth}) {
    extend(this->*column, more.*column);
  }
  for (const auto tails : {&Statistics::quantiles, &Statistics::exceedances}) {
    (this->*tails).resize((more.*tails).size());
    for (std::size_t k = 0; Intervals& own : this->*tails) own.append((more.*tails)[k++]);
  }
}

void Statistics::clear_intervals() {
  std::ranges::fill(mean_halfwidth, NAN);
  std::ranges::fill(deviation_halfwidth, NAN);
  std::ranges::for_each(quantiles, &Intervals::clear_ends);
  std::ranges::for_each(exceedances, &Intervals::clear_ends);
}

std::pair<Statistics, std::vector<Statistics>> statistics_of(const ControlVariate& variate) {
  const Folds& folds = variate.folds();
  const Options& options = folds.options();
  const bool has_tails =
      !options.quantiles.empty() || !options.thresholds.empty() ||
      std::ranges::any_of(options.quantities, [](auto& own) { return !own.thresholds.empty(); });
  const std::size_t ranked_each =
      has_tails ? std::min(variate.generated_each(), options.ranked / folds.count()) : 0;
  Matrix<double> samples = variate.samples(ranked_each);
  const execution::Shared<GeneratorSummary> summary(
      formatted("{}/{}/{}", variate.identity(), ranked_each, options.confidence),
      [&] { return summary_of(variate, std::move(samples)); });

  const std::size_t outputs = folds.model().outputs();
  const std::size_t block = std::clamp<std::size_t>((1U << 22U) / folds.solves(), 1, 256);
  const std::size_t blocks = (outputs + block - 1) / block;
  const auto size_of = [&](std::size_t task) {
    return task < blocks ? std::min(block, outputs - task * block) : 1;
  };
  const Matrix<double> solved = folds.quantities();  // here, since a model stays on one thread
  const auto task = [&](std::size_t i) {
    const auto make = [&, i] {
      return i < blocks ? output_block(variate, i * block, size_of(i))
                        : quantity_block(variate, i - blocks, solved.column(i - blocks));
    };
    return BlockStatistics{
        summary,
        {std::to_string(i), make},
        options.quantiles,
        i < blocks ? options.thresholds : options.quantities[i - blocks].thresholds};
  };
  const std::size_t width = variate.predictions().columns();
  const std::size_t operations = (width + 100) * folds.count() * (width + ranked_each);
  const auto answers = folds.executor().map({.stage = "statistics",
                                             .count = blocks + options.quantities.size(),
                                             .seconds = 5e-11 * to_real(block * operations),
                                             .units = size_of},
                                            task);

  std::pair<Statistics, std::vector<Statistics>> all;
  for (std::size_t i = 0; i < blocks; ++i) all.first.append(answers[i]);
  for (std::size_t i = blocks; i < answers.size(); ++i) all.second.push_back(answers[i]);
  return all;
}

}  // namespace ensgen::estimate
