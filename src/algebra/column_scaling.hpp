#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::algebra {

Matrix<double> scaled_columns(Matrix<double> matrix, std::span<const double> factors);

/// Factors that give columns in different units one spread: their RMS spread.
struct ColumnScaling {
  /// A column that varies only by rounding is not blown up.
  explicit ColumnScaling(Matrix<double> points);
  explicit ColumnScaling(std::vector<double> saved) : factors(std::move(saved)) {}

  Matrix<double> apply(Matrix<double> points) const {
    return scaled_columns(std::move(points), factors);
  }
  Matrix<double> undo(Matrix<double> points) const;

  std::vector<double> factors;
};

}  // namespace ensgen::algebra
