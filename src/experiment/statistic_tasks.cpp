#include "experiment/statistic_tasks.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "statistics/tails.hpp"

// The ranks share all that is the same for every output, in the frame's coordinates. A request has
// a row for each of its outputs in "solved", and in "decoder", which maps a sample to that output.

namespace ensgen::experiment {
namespace {

using algebra::copy_of;
using algebra::rows_of;
using algebra::transposed;

/// What a rank derives from the shared values.
struct EstimateBench {
  explicit EstimateBench(const Workbench& bench)
      : means(&field<Matrix<double>>(bench.shared, "means")),
        predictions(&field<Matrix<double>>(bench.shared, "predictions")),
        samples(&field<Matrix<double>>(bench.shared, "samples")),
        replicates(means->rows(), bench.spec.estimate.confidence) {}

  const Matrix<double>* means;
  const Matrix<double>* predictions;
  const Matrix<double>* samples;
  statistics::Replicates replicates;
  std::optional<statistics::TailEstimator> tails;
};

/// A row for each output, and a column for each sample.
Matrix<double> decoded(algebra::View decoder, std::span<const double> origin,
                       const Matrix<double>& samples) {
  Matrix<double> values(origin.size(), samples.rows());
  for (std::size_t j = 0; j < origin.size(); ++j) std::ranges::fill(values.row(j), origin[j]);
  algebra::multiply(values, decoder, transposed(samples), 1);
  return values;
}

Matrix<double> moments_of(Workbench& bench, const Record& request,
                          const Matrix<double>& predicted) {
  const auto& estimate = bench.derived<EstimateBench>();
  const auto& decoder = field<Matrix<double>>(request, "decoder");
  const auto& solved = field<Matrix<double>>(request, "solved");
  const Matrix<double> means =
      decoded(decoder, field<std::vector<double>>(request, "origin"), *estimate.means);
  Matrix<double> by_fold(means.columns(), means.rows());
  for (std::size_t k = 0; k < by_fold.rows(); ++k) {
    const auto& covariance = field<Matrix<double>>(bench.shared, std::format("covariance/{}", k));
    by_fold.set_row(k, algebra::quadratic_forms(decoder, covariance));
  }
  const Matrix<double> variances = copy_of(transposed(by_fold));

  Matrix<double> result(solved.rows(), Statistics::moment_columns);
  for (std::size_t j = 0; j < result.rows(); ++j) {
    const statistics::MeanAndSpread found = statistics::estimate_moments(
        {solved.row(j), predicted.row(j)}, means.row(j), variances.row(j), estimate.replicates,
        count_field(bench.shared, "extrapolates") > 0);
    result.set_row(j, std::array{found.mean, found.mean_halfwidth, found.deviation,
                                 found.deviation_halfwidth});
  }
  return result;
}

Matrix<double> tails_of(Workbench& bench, const Record& request, const Matrix<double>& predicted,
                        const Tick& tick) {
  constexpr std::size_t outputs_at_once = 64;
  auto& estimate = bench.derived<EstimateBench>();
  const auto& decoder = field<Matrix<double>>(request, "decoder");
  const auto& solved = field<Matrix<double>>(request, "solved");
  const std::span<const double> origin = field<std::vector<double>>(request, "origin");
  const auto& levels = field<std::vector<double>>(request, "quantiles");
  const auto& thresholds = field<std::vector<double>>(request, "thresholds");
  Matrix<double> result(solved.rows(), 3 * (levels.size() + thresholds.size()));
  if (result.columns() == 0) return result;
  if (!estimate.tails) {
    estimate.tails.emplace(solved.columns(), estimate.means->rows(),
                           bench.spec.estimate.confidence);
  }
  statistics::TailEstimator& tails = *estimate.tails;

  Matrix<double> generated;
  for (std::size_t j = 0; j < result.rows(); ++j) {
    if (j % outputs_at_once == 0) {
      tick(static_cast<double>(j) / static_cast<double>(result.rows()));
      const std::size_t count = std::min(outputs_at_once, result.rows() - j);
      generated = decoded(rows_of(decoder, j, count), origin.subspan(j, count), *estimate.samples);
    }
    tails.observe({solved.row(j), predicted.row(j)}, generated.row(j % outputs_at_once));
    auto cell = result.row(j).begin();
    const auto write = [&](const statistics::Interval& found) {
      cell = std::ranges::copy(std::array{found.value, found.low, found.high}, cell).out;
    };
    for (const double level : levels) write(tails.quantile(level));
    for (const double threshold : thresholds) write(tails.exceedance(threshold));
  }
  return result;
}

Record answer_statistics(Workbench& bench, const Record& request, const Tick& tick) {
  const Matrix<double> predicted = decoded(field<Matrix<double>>(request, "decoder"),
                                           field<std::vector<double>>(request, "origin"),
                                           *bench.derived<EstimateBench>().predictions);
  return {{"statistics", beside(moments_of(bench, request, predicted),
                                tails_of(bench, request, predicted, tick))}};
}

Record node_request(const FoldGenerators& generators, std::size_t first, std::size_t count) {
  const Folds& folds = generators.folds();
  const std::span<const double> origin = folds.frame().origin().subspan(first, count);
  const Matrix<double> unused(count, generators.predictions().columns() - folds.frame().rank());
  Record request{{"origin", std::vector(origin.begin(), origin.end())}};
  request.emplace("solved", copy_of(rows_of(transposed(folds.data().solutions), first, count)));
  request.emplace(
      "decoder", beside(copy_of(rows_of(transposed(folds.frame().basis()), first, count)), unused));
  return request;
}

Record quantity_request(const FoldGenerators& generators, std::size_t index,
                        const std::vector<double>& solved) {
  const Folds& folds = generators.folds();
  Matrix<double> decoder(1, generators.predictions().columns());
  decoder(0, folds.frame().rank() + index) = 1;
  // Without a generator every sample is zero, and this keeps residuals small beside an offset.
  const double origin = generators.is_none() ? solved.front() : 0;
  return {{"origin", std::vector{origin}},
          {"solved", Matrix<double>(1, solved.size(), solved)},
          {"decoder", decoder}};
}

Record shared_values(const FoldGenerators& generators, std::size_t ranked_each) {
  Record shared{{"predictions", generators.predictions()},
                {"extrapolates", std::int64_t{generators.extrapolates() ? 1 : 0}}};
  Matrix<double> means(generators.folds().count(), generators.predictions().columns());
  for (std::size_t k = 0; k < means.rows(); ++k) {
    means.set_row(k, generators.generated()[k].mean());
    shared.emplace(std::format("covariance/{}", k), generators.generated()[k].matrix());
  }
  shared.emplace("means", std::move(means));
  shared.emplace("samples", generators.samples(ranked_each));
  return shared;
}

}  // namespace

Statistics compute_statistics(const FoldGenerators& generators, const EstimateCase& wanted) {
  const Folds& folds = generators.folds();
  const Run& run = folds.run();
  const auto has_thresholds = [](const QuantityCase& each) { return !each.thresholds.empty(); };
  const std::size_t tails = wanted.quantiles.size() + wanted.thresholds.size();
  const std::size_t ranked_each =
      tails > 0 || std::ranges::any_of(wanted.quantities, has_thresholds)
          ? std::min(generators.generated_each(), wanted.ranked / folds.count())
          : 0;
  run.plan->share(shared_values(generators, ranked_each));

  const std::size_t block = std::clamp<std::size_t>((1U << 22U) / folds.solves(), 1, 256);
  const std::size_t blocks = (run.outputs() + block - 1) / block;
  const auto nodes_in = [&](std::size_t task) {
    return task < blocks ? std::min(block, run.outputs() - task * block) : 1;
  };
  // The requests are made here, since a problem stays on one thread.
  const Matrix<double> solved = folds.quantities();
  std::vector<Record> of_quantities;
  for (std::size_t i = 0; i < wanted.quantities.size(); ++i) {
    of_quantities.push_back(quantity_request(generators, i, solved.column(i)));
    of_quantities.back().emplace("thresholds", wanted.quantities[i].thresholds);
  }
  const auto request = [&](std::size_t task) {
    Record asked = task < blocks ? node_request(generators, task * block, nodes_in(task))
                                 : of_quantities[task - blocks];
    asked.insert({{"task", "statistics"},
                  {"quantiles", wanted.quantiles},
                  {"thresholds", wanted.thresholds}});
    return asked;
  };
  const std::string stem = std::format("{}/statistics/{}/{}/{:016x}", generators.identity(),
                                       ENSGEN_VERSION, tails, run.spec->hash("estimate."));
  const auto key = [&](std::size_t task) { return std::format("{}/{}", stem, task); };
  const std::size_t width = generators.predictions().columns();
  const std::size_t operations = (width + 100) * folds.count() * (width + ranked_each);
  run.plan->add({.stage = "statistics",
                 .count = blocks + wanted.quantities.size(),
                 .seconds = 5e-11 * static_cast<double>(block * operations),
                 .key = key,
                 .request = request,
                 .units = nodes_in});
  run.plan->run();

  Statistics all{.nodes{run.outputs(), Statistics::moment_columns + 3 * tails}};
  for (std::size_t task = 0; task < blocks + wanted.quantities.size(); ++task) {
    const Record answer = run.journal->read(key(task));
    const std::span<const double> values = field<Matrix<double>>(answer, "statistics").values();
    if (task < blocks) {
      std::ranges::copy(values, all.nodes.row(task * block).begin());
    } else {
      all.quantities.emplace_back(values.begin(), values.end());
    }
  }
  return all;
}

Handlers statistic_handlers() { return {{"statistics", answer_statistics}}; }

}  // namespace ensgen::experiment
