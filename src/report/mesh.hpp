#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::report {

inline constexpr std::array coordinate_names{"x", "y", "z"};

/// Where a run's outputs lie.
struct Mesh {
  Matrix<double> coordinates;     // no columns if they lie nowhere
  Matrix<double> cells;           // the nodes of each triangle or tetrahedron; there may be none
  std::vector<std::size_t> grid;  // nodes along each axis, if without cells they form a grid

  std::size_t nodes() const { return coordinates.rows(); }
  std::size_t dimension() const { return coordinates.columns(); }
  std::size_t corner(std::size_t cell, std::size_t k) const {
    return static_cast<std::size_t>(cells(cell, k));
  }
};

}  // namespace ensgen::report
