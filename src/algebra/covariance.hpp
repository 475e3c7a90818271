#pragma once

#include <vector>

#include "core/record.hpp"

namespace ensgen::algebra {

/// The mean and covariance matrix of a set of short vectors. Merging sets takes no more memory.
class Covariance {
 public:
  Covariance() = default;
  explicit Covariance(Matrix<double> rows);
  explicit Covariance(const Record& saved);

  void merge(const Covariance& other);

  const std::vector<double>& mean() const { return mean_; }

  /// With the divisor n.
  const Matrix<double>& matrix() const { return matrix_; }

  Record save() const;

 private:
  double count_ = 0;
  std::vector<double> mean_;
  Matrix<double> matrix_;
};

}  // namespace ensgen::algebra
