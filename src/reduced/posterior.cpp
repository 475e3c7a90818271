#include "reduced/posterior.hpp"

#include <algorithm>
#include <stdexcept>

#include "algebra/dense.hpp"
#include "algebra/minimise.hpp"
#include "reduced/evidence.hpp"

namespace ensgen::reduced {

Posterior::Posterior(const Record& saved)
    : hyper_(field<std::vector<double>>(saved, "kernel")),
      centres_(field<Matrix<double>>(saved, "centres")),
      weights_(field<Matrix<double>>(saved, "weights")) {}

Record Posterior::save() const {
  return {{"kernel", hyper_}, {"centres", centres_}, {"weights", weights_}};
}

std::vector<double> Posterior::tune(const Dataset& data, std::size_t features, std::size_t steps,
                                    Seed seed, const Tick& tick) {
  const Kernel kernel(data.parameters.columns(), features);
  hyper_ = kernel.initial(seed);
  const auto misfit = [&](std::span<const double> hyper, std::span<double> gradient) {
    return kernel.misfit(hyper, data, gradient);
  };
  return algebra::minimise(misfit, hyper_, steps, tick);
}

Matrix<double> Posterior::embedded(const Matrix<double>& points) const {
  const std::size_t inputs = points.columns();
  const std::size_t features = (hyper_.size() - 1 - inputs) / (inputs + 1);
  return Kernel(inputs, features).embed(hyper_, points);
}

void Posterior::condition(const Dataset& data) {
  centres_ = embedded(data.parameters);
  // More samples than it was tuned on may need more noise.
  std::optional<algebra::Inverse> inverse;
  while (!(inverse = algebra::invert(Kernel::among(hyper_, centres_)))) {
    if (hyper_.back() > 0) throw std::runtime_error("the Gaussian process cannot be fitted");
    hyper_.back() = std::max(hyper_.back() + 2, -20.0);
  }
  inverse_ = std::move(inverse->matrix);
  weights_ = algebra::product(inverse_, data.solutions);
  prior_variance_ =
      algebra::dot(weights_.column(0), data.solutions.column(0)) / to_real(weights_.rows());
}

Matrix<double> Posterior::mean(const Matrix<double>& points) const {
  return algebra::product(Kernel::between(embedded(points), centres_), weights_);
}

std::vector<double> Posterior::variance(const Matrix<double>& points) const {
  std::vector<double> values =
      algebra::quadratic_forms(Kernel::between(embedded(points), centres_), inverse_);
  for (double& value : values) value = prior_variance_ * std::max(0.0, 1 - value);
  return values;
}

}  // namespace ensgen::reduced
