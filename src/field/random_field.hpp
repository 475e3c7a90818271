#pragma once

#include <cstddef>
#include <optional>

#include "core/matrix.hpp"
#include "core/settings.hpp"

namespace ensgen::fields {

/// A stationary Gaussian field with mean zero on the unit square or cube.
struct RandomField {
  double variance = 1;
  double length = 0.3;
  /// With it, the covariance is Matérn's. Without, it is exp(-|x - y|₁ / length).
  std::optional<double> smoothness;
  std::size_t terms = 64;
};

/// The table's lengths are in units in which the square has sides of `extent`.
RandomField read_random_field(Settings& table, double extent = 1);

/// The leading Karhunen-Loève modes, each times the root of its eigenvalue, with a row for each
/// point. The field is their sum with independent standard normal weights. The modes do not depend
/// on the points, so every mesh sees the same field.
Matrix<double> karhunen_loeve(const RandomField& field, const Matrix<double>& points);

}  // namespace ensgen::fields
