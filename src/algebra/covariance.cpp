#include "algebra/covariance.hpp"

#include "algebra/subspace.hpp"

namespace ensgen::algebra {

Covariance::Covariance(Matrix<double> rows)
    : count_(to_real(rows.rows())), mean_(centre(rows)), matrix_(gram(transposed(rows))) {
  for (double& value : matrix_.values()) value /= count_;
}

Covariance::Covariance(const Record& saved)
    : count_(field<double>(saved, "count")),
      mean_(field<std::vector<double>>(saved, "mean")),
      matrix_(field<Matrix<double>>(saved, "covariance")) {}

Record Covariance::save() const {
  return {{"count", count_}, {"mean", mean_}, {"covariance", matrix_}};
}

void Covariance::merge(const Covariance& other) {
  if (count_ == 0) {
    *this = other;
    return;
  }
  count_ += other.count_;
  const double weight = other.count_ / count_;
  std::vector<double> step = other.mean_;
  for (std::size_t i = 0; i < step.size(); ++i) {
    step[i] -= mean_[i];
    mean_[i] += weight * step[i];
  }
  for (std::size_t i = 0; i < step.size(); ++i) {
    for (std::size_t j = 0; j < step.size(); ++j) {
      matrix_(i, j) +=
          weight * (other.matrix_(i, j) - matrix_(i, j) + (1 - weight) * step[i] * step[j]);
    }
  }
}

}  // namespace ensgen::algebra
