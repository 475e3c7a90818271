#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "fem/mesh.hpp"

namespace ensgen::fem {

using Vector = std::array<double, 3>;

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

/// Whether the cell is flat, to within rounding.
bool is_degenerate(const Mesh& mesh, std::size_t cell);

/// The length, area or volume of the simplex with these corners.
double volume_of(const Matrix<double>& points, std::span<const int> corners);

/// The hat functions of a cell's corners at a point, if that is in the cell.
std::optional<std::array<double, 4>> hats_at(const Mesh& mesh, std::size_t cell,
                                             const Simplex& simplex, std::span<const double> point);

}  // namespace ensgen::fem
