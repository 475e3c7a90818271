#include "reduced/gaussian_process.hpp"

#include <algorithm>
#include <cmath>

#include "reduced/on_components.hpp"
#include "reduced/posterior.hpp"

namespace ensgen::reduced {
namespace {

/// The likelihood is cubic in the samples, and these are enough to choose a kernel.
constexpr std::size_t most_tuning_samples = 224;

class GaussianProcess final : public Regressor {
 public:
  explicit GaussianProcess(const GaussianProcessOptions& options) : options_(options) {}

  double fit_seconds(std::size_t samples, std::size_t /*outputs*/) const override {
    const auto tuning = to_real(std::min(samples, most_tuning_samples));
    return 4e-10 * to_real(options_.steps) * std::pow(tuning, 3);
  }

  double sample_seconds(std::size_t samples, std::size_t /*outputs*/) const override {
    return 5e-11 * to_real(samples * posterior_.operations());
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    const std::size_t inputs = data.parameters.columns();
    Dataset tuning = data;
    tuning.parameters.resize_rows(std::min(data.parameters.rows(), most_tuning_samples));
    tuning.solutions.resize_rows(tuning.parameters.rows());
    const bool ample = tuning.parameters.rows() >= 10 * inputs;
    const std::vector<double> misfits =
        ample ? posterior_.tune(tuning, options_.features, options_.steps, seed, tick)
              : posterior_.tune(tuning, 0, options_.steps / 8, seed, tick);
    posterior_.condition(data);
    return {{"misfit", misfits}};
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    return posterior_.mean(parameters);
  }

  Record save() const override { return posterior_.save(); }
  void load(const Record& saved) override { posterior_ = Posterior(saved); }

 private:
  GaussianProcessOptions options_;
  Posterior posterior_;
};

}  // namespace

GeneratorSpec spec_of(const GaussianProcessOptions& options) {
  return {.conditional =
              [options](const Conditions& given) {
                return on_components(std::make_unique<GaussianProcess>(options), options.rank,
                                     given);
              },
          .priority = 1};
}

GeneratorSpec read_gaussian_process(Settings& table, const Accuracy& /*accuracy*/) {
  GaussianProcessOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.features = table.count("features", options.features, {0, 4096});
  options.steps = table.count("steps", options.steps, {0, 1'000'000});
  return spec_of(options);
}

}  // namespace ensgen::reduced
