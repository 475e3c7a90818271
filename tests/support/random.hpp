#pragma once

#include <cmath>
#include <random>

#include "core/matrix.hpp"

namespace ensgen::testing {

/// Independent standard normal entries.
inline Matrix<double> random_matrix(std::size_t rows, std::size_t columns, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution normal;
  Matrix<double> matrix(rows, columns);
  for (double& value : matrix.values()) value = normal(random);
  return matrix;
}

inline double largest_difference(const Matrix<double>& a, const Matrix<double>& b) {
  if (a.rows() != b.rows() || a.columns() != b.columns()) return INFINITY;
  double largest = 0;
  for (std::size_t i = 0; i < a.values().size(); ++i) {
    const double difference = std::abs(a.values()[i] - b.values()[i]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

}  // namespace ensgen::testing
