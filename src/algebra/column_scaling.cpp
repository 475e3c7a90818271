#include "algebra/column_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "algebra/dense.hpp"

namespace ensgen::algebra {

Matrix<double> scaled_columns(Matrix<double> matrix, std::span<const double> factors) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.columns(); ++j) matrix(i, j) *= factors[j];
  }
  return matrix;
}

ColumnScaling::ColumnScaling(Matrix<double> points) {
  const std::vector<double> mean = centre(points);
  const double common =
      std::sqrt(dot(points.values(), points.values()) / to_real(points.values().size()));
  for (std::size_t j = 0; j < mean.size(); ++j) {
    const std::vector<double> column = points.column(j);
    const double spread = std::sqrt(dot(column, column) / to_real(column.size()));
    // Scaling by a power of two is exact in floating point.
    const double ratio = common / std::max(spread, 1e-9 * std::abs(mean[j]));
    factors.push_back(std::isnormal(ratio) ? std::exp2(std::round(std::log2(ratio))) : 1);
  }
}

Matrix<double> ColumnScaling::undo(Matrix<double> points) const {
  std::vector<double> inverses = factors;
  for (double& factor : inverses) factor = 1 / factor;
  return scaled_columns(std::move(points), inverses);
}

}  // namespace ensgen::algebra
