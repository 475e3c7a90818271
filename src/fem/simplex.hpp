#pragma once

#include <array>
#include <cstddef>

#include "fem/mesh.hpp"

namespace ensgen::fem {

using Vector = std::array<double, 3>;

/// One cell, and the integrals of its corners' hat functions.
struct Simplex {
  std::array<Vector, 4> gradients{};
  double volume = 0;
  std::size_t corners = 0;

  /// Exactly zero across a right angle. Leaving those entries out turns a structured mesh's
  /// seven-point stencil into five points, which nearly halves the cost of a factorisation.
  double stiffness(std::size_t i, std::size_t j) const;

  double mass(std::size_t i, std::size_t j) const {
    return (i == j ? 2 : 1) * (volume / static_cast<double>(corners * (corners + 1)));
  }
};

/// Throws InputError for a cell without volume.
Simplex measure(const Mesh& mesh, std::size_t cell);

}  // namespace ensgen::fem
