#include "reduced/gaussian_process.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "algebra/dense.hpp"
#include "algebra/minimise.hpp"
#include "reduced/evidence.hpp"
#include "reduced/on_components.hpp"

namespace ensgen::reduced {
namespace {

/// The likelihood is cubic in the samples, and these are enough to choose a kernel.
constexpr std::size_t most_tuning_samples = 224;

class GaussianProcess final : public Regressor {
 public:
  explicit GaussianProcess(const GaussianProcessOptions& options) : options_(options) {}

  double fit_seconds(std::size_t samples, std::size_t /*outputs*/) const override {
    const auto tuning = static_cast<double>(std::min(samples, most_tuning_samples));
    return 4e-10 * static_cast<double>(options_.steps) * std::pow(tuning, 3);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    const std::size_t operations = centres_.rows() * (centres_.columns() + outputs + 30);
    return 5e-11 * static_cast<double>(samples * operations);
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    const std::size_t inputs = data.parameters.columns();
    Dataset tuning = data;
    tuning.parameters.resize_rows(std::min(data.parameters.rows(), most_tuning_samples));
    tuning.solutions.resize_rows(tuning.parameters.rows());
    const bool ample = tuning.parameters.rows() >= 10 * inputs;
    const Kernel kernel(inputs, ample ? options_.features : 0);

    hyper_ = kernel.initial(seed);
    const auto misfit = [&](std::span<const double> hyper, std::span<double> gradient) {
      return kernel.misfit(hyper, tuning, gradient);
    };
    const std::size_t steps = ample ? options_.steps : options_.steps / 8;
    Record history{{"misfit", algebra::minimise(misfit, hyper_, steps, tick)}};

    centres_ = kernel.embed(hyper_, data.parameters);
    // More samples than it was tuned on may need more noise.
    std::optional<algebra::Inverse> inverse;
    while (!(inverse = algebra::invert(Kernel::among(hyper_, centres_)))) {
      if (hyper_.back() > 0) throw std::runtime_error("the Gaussian process cannot be fitted");
      hyper_.back() = std::max(hyper_.back() + 2, -20.0);
    }
    weights_ = algebra::product(inverse->matrix, data.solutions);
    return history;
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    const Kernel kernel(parameters.columns(), centres_.columns() - parameters.columns());
    return algebra::product(Kernel::between(kernel.embed(hyper_, parameters), centres_), weights_);
  }

  Record save() const override {
    return {{"kernel", hyper_}, {"centres", centres_}, {"weights", weights_}};
  }

  void load(const Record& saved) override {
    hyper_ = field<std::vector<double>>(saved, "kernel");
    centres_ = field<Matrix<double>>(saved, "centres");
    weights_ = field<Matrix<double>>(saved, "weights");
  }

 private:
  GaussianProcessOptions options_;
  std::vector<double> hyper_;
  Matrix<double> centres_;  // the training set, embedded
  Matrix<double> weights_;
};

}  // namespace

std::unique_ptr<ConditionalGenerator> make_generator(const GaussianProcessOptions& options,
                                                     const Conditions& conditions) {
  return on_components(std::make_unique<GaussianProcess>(options), options.rank, conditions);
}

}  // namespace ensgen::reduced
