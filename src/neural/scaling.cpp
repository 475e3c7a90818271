#include "neural/scaling.hpp"

#include "statistics/moments.hpp"

namespace ensgen::neural {

Scaling::Scaling(const Record& saved)
    : offset_(field<std::vector<double>>(saved, "offset")),
      scale_(field<std::vector<double>>(saved, "scale")) {}

Record Scaling::save() const { return {{"offset", offset_}, {"scale", scale_}}; }

Scaling Scaling::identity(std::size_t outputs) {
  Scaling scaling;
  scaling.offset_.assign(outputs, 0.0);
  scaling.scale_.assign(outputs, 1.0);
  return scaling;
}

Scaling Scaling::standardising(const Matrix<double>& solutions) {
  statistics::Moments moments(solutions.columns());
  moments.add_rows(solutions);
  Scaling scaling;
  scaling.offset_ = moments.mean();
  scaling.scale_ = moments.standard_deviation();
  const double spread = statistics::rms(scaling.scale_);
  for (double& scale : scaling.scale_) scale = scale > 0 ? spread : 0;
  return scaling;
}

Matrix<double> Scaling::to_network(Matrix<double> solutions) const {
  for (std::size_t i = 0; i < solutions.rows(); ++i) {
    for (std::size_t j = 0; j < outputs(); ++j) {
      solutions(i, j) = scale_[j] > 0 ? (solutions(i, j) - offset_[j]) / scale_[j] : 0;
    }
  }
  return solutions;
}

Matrix<double> Scaling::from_network(Matrix<double> values) const {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < outputs(); ++j) {
      values(i, j) = offset_[j] + scale_[j] * values(i, j);
    }
  }
  return values;
}

Loss Scaling::for_network(Loss loss) const {
  return [scaling = *this, loss = std::move(loss)](std::span<const double> predicted,
                                                   std::span<const double> target,
                                                   std::span<double> gradient) {
    const Matrix<double> both = scaling.from_network(stacked(predicted, target));
    const double value = loss(both.row(0), both.row(1), gradient);
    for (std::size_t j = 0; j < gradient.size(); ++j) gradient[j] *= scaling.scale_[j];
    return value;
  };
}

}  // namespace ensgen::neural
