#include "experiment/fold_tasks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/covariance.hpp"
#include "experiment/frame_bench.hpp"
#include "experiment/generator_tasks.hpp"
#include "experiment/generators.hpp"
#include "experiment/residuals.hpp"
#include "statistics/cross_fit.hpp"

namespace ensgen::experiment {
namespace {

/// The directions come from the errors of a pilot fit on a quarter of the solves that it never saw.
void keep_least_sensitive(Dataset& data, ConditionalGenerator& generator, Workbench& bench,
                          Seed seed, const Tick& tick) {
  const auto part = [&](const auto& test) {
    return Dataset{rows_where(data.parameters, test), rows_where(data.solutions, test),
                   data.transport_loss, data.unsolved};
  };
  const auto is_probe = [](std::size_t i) { return i % 4 == 3; };
  generator.fit(part(std::not_fn(is_probe)), seed, tick);
  const Dataset probes = part(is_probe);
  const algebra::Subspace& frame = bench.derived<FrameBench>().subspace();
  const Matrix<double> errors = algebra::product(
      plus(generator.predict(probes.parameters), -1, probes.solutions), frame.basis());

  std::vector<double> found = sensitivities(*bench.problem->residual(), data.parameters, errors);
  std::ranges::replace_if(found, [](double value) { return std::isnan(value); }, 0.0);
  std::vector<double> sorted = found;
  std::ranges::sort(sorted);
  const double kept = std::ceil(bench.spec.estimate.keep * static_cast<double>(sorted.size()));
  data =
      part([&](std::size_t i) { return found[i] <= sorted[static_cast<std::size_t>(kept) - 1]; });
}

Record answer_fit(Workbench& bench, const Record& request, const Tick& tick) {
  auto& frame = bench.derived<FrameBench>();
  ConditionalGenerator& generator = frame.generator(request);
  Dataset data = with_losses(dataset_in(request), bench, &frame.subspace());
  const Seed seed = seed_field(request);
  if (bench.spec.estimate.keep < 1)
    keep_least_sensitive(data, generator, bench, seed.child("pilot"), tick);
  Record answer = fitted(generator, data, seed, tick);
  const auto drawing = static_cast<double>(bench.spec.problem.inputs.size());
  const auto summing = static_cast<double>(frame.rank() * frame.rank());
  answer.emplace("sample_seconds",
                 generator.sample_seconds(1, frame.rank()) + 3e-8 * drawing + 8e-11 * summing);
  return answer;
}

Record answer_predict(Workbench& bench, const Record& request, const Tick& tick) {
  auto& frame = bench.derived<FrameBench>();
  ConditionalGenerator& generator = frame.generator(request);
  const auto& parameters = field<Matrix<double>>(request, "parameters");
  Matrix<double> samples(parameters.rows(), frame.width());
  for (std::size_t first = 0; first < samples.rows(); first += prediction_block) {
    tick(static_cast<double>(first) / static_cast<double>(samples.rows()));
    const Matrix<double> block = algebra::copy_of(
        algebra::rows_of(parameters, first, std::min(prediction_block, samples.rows() - first)));
    std::ranges::copy(frame.samples(generator, block).values(), samples.row(first).begin());
  }
  return {{"samples", std::move(samples)}};
}

Record answer_covariance(Workbench& bench, const Record& request, const Tick& tick) {
  auto& frame = bench.derived<FrameBench>();
  ConditionalGenerator& generator = frame.generator(request);
  const Points points = Points::from(request);
  algebra::Covariance total;
  for (std::size_t done = 0; done < points.count; done += prediction_block) {
    tick(static_cast<double>(done) / static_cast<double>(points.count));
    const Points block{points.design, points.seed, points.first + done,
                       std::min(prediction_block, points.count - done)};
    total.merge(algebra::Covariance(frame.samples(generator, block.draw(bench.spec))));
  }
  return total.save();
}

Record request_with(const std::string& task, FoldModel model) {
  Record request{{"task", task}, {"generator", model.generator}, {"key", model.key}};
  nest(request, "model", std::move(model.saved));
  return request;
}

}  // namespace

FrameBench::FrameBench(Workbench& bench)
    : spec_(&bench.spec),
      gpu_(bench.gpu),
      frame_{take<Matrix<double>>(bench.shared, "frame")},
      conditions_(conditions_in(&frame_, bench.spec, *bench.problem)) {
  for (const QuantityCase& each : bench.spec.estimate.quantities) {
    quantities_.push_back(bench.problem->quantity(each.spec));
    probes_.push_back({quantities_.back().probe(frame_.vectors)});
  }
}

ConditionalGenerator& FrameBench::generator(const Record& request) {
  const auto& key = field<std::string>(request, "key");
  if (const auto kept = generators_.find(key); kept != generators_.end()) return *kept->second;
  if (generators_.size() >= 2 * statistics::most_folds) generators_.clear();
  auto made =
      conditional_named(*spec_, field<std::string>(request, "generator"), conditions_, gpu_);
  if (const Record saved = subrecord(request, "model"); !saved.empty()) made->load(saved);
  return *(generators_[key] = std::move(made));
}

Matrix<double> FrameBench::samples(ConditionalGenerator& generator,
                                   const Matrix<double>& parameters) const {
  Matrix<double> coordinates = generator.predict(parameters);
  // Any function of the parameters is a valid generator, so one that diverged costs only width.
  std::ranges::replace_if(
      coordinates.values(), [](double value) { return !std::isfinite(value); }, 0.0);
  if (quantities_.empty()) return coordinates;
  Matrix<double> values(quantities_.size(), parameters.rows());
  for (std::size_t k = 0; k < quantities_.size(); ++k) {
    values.set_row(k, quantities_[k].values(parameters, probes_[k].lift(coordinates)));
  }
  return beside(coordinates, algebra::copy_of(algebra::transposed(values)));
}

Record fold_fit_request(const std::string& generator, const std::string& key, Dataset data,
                        Seed seed) {
  Record request = fit_request(generator, std::move(data), seed);
  request["task"] = "fold-fit";
  request["key"] = key;
  return request;
}

Record predict_request(FoldModel model, Matrix<double> parameters) {
  Record request = request_with("predict", std::move(model));
  request.emplace("parameters", std::move(parameters));
  return request;
}

Record points_request(const std::string& task, FoldModel model, const Points& points) {
  Record request = request_with(task, std::move(model));
  request.merge(points.record());
  return request;
}

Handlers fold_handlers() {
  return {{"fold-fit", answer_fit}, {"predict", answer_predict}, {"covariance", answer_covariance}};
}

}  // namespace ensgen::experiment
