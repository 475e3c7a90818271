#include "neural/field_loss.hpp"

#include <ATen/TensorOperators.h>

namespace ensgen::neural {

Tensor FieldLoss::forward(const Tensor& predicted, const Tensor& target) {
  const auto rows_of = [&](const Tensor& batch) {
    return to_matrix<double>(of_means_ ? batch.mean(0, /*keepdim=*/true) : batch);
  };
  const Matrix<double> ours = rows_of(predicted);
  const Matrix<double> theirs = rows_of(target);
  Matrix<double> gradient(ours.rows(), ours.columns());
  double sum = 0;
  for (std::size_t i = 0; i < ours.rows(); ++i) {
    sum += loss_(ours.row(i), theirs.row(i), gradient.row(i));
  }
  gradient_ = to_tensor(gradient, predicted.device());
  samples_ = predicted.size(0);
  return predicted.new_full({}, sum / to_real(ours.rows()));
}

Tensor FieldLoss::backward(double upstream) const {
  return (gradient_ * (upstream / to_real(samples_))).expand({samples_, -1}).contiguous();
}

}  // namespace ensgen::neural
