#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

#include "mesh/mesh.hpp"

namespace ensgen::mesh {

using Vector = std::array<double, 3>;

inline Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector operator-(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length(const Vector& a) { return std::sqrt(dot(a, a)); }

/// With z = 0 in two dimensions.
inline Vector point_of(const Matrix<double>& points, std::size_t node) {
  return {points(node, 0), points(node, 1), points.columns() == 3 ? points(node, 2) : 0};
}

/// One cell, and the integrals of its corners' hat functions.
struct Simplex {
  std::array<Vector, 4> gradients{};
  double volume = 0;

  /// Exactly zero across a right angle. Leaving those entries out turns a structured mesh's
  /// seven-point stencil into five points, which nearly halves the cost of a factorisation.
  double stiffness(std::size_t i, std::size_t j) const;
};

/// Throws InputError for a cell without volume.
Simplex measure(const Mesh& mesh, std::size_t cell);

/// The sign of a cell's volume with its corners in this order; 0 if it is flat, to within rounding.
inline int orientation_of(const Matrix<double>& points, std::span<const int> corners) {
  const bool is_solid = corners.size() == 4;
  const Vector origin = point_of(points, corners[0]);
  const Vector a = point_of(points, corners[1]) - origin;
  const Vector b = point_of(points, corners[2]) - origin;
  const Vector c = point_of(points, corners.back()) - origin;
  const double determinant = is_solid ? dot(cross(a, b), c) : cross(a, b)[2];
  const double square = std::max({dot(a, a), dot(b, b), dot(c, c)});
  const double flat = is_solid ? 6e-14 * square * std::sqrt(square) : 2e-14 * square;
  return static_cast<int>(determinant > flat) - static_cast<int>(determinant < -flat);
}

/// The length, area or volume of the simplex with these corners; 1 for a point.
double volume_of(const Matrix<double>& points, std::span<const int> corners);

/// The hat functions of a cell's corners at a point, if that is in the cell.
std::optional<std::array<double, 4>> hats_at(const Mesh& mesh, std::size_t cell,
                                             const Simplex& simplex, std::span<const double> point);

}  // namespace ensgen::mesh
