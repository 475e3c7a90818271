#pragma once

#include "fem/assembly.hpp"

namespace ensgen::fem {

/// u = 1 on the left and 0 on the right.
inline Equation block_equation(std::size_t cells, const std::vector<std::size_t>& blocks) {
  Equation equation{.mesh = unit_box(cells, blocks.size()), .fixed_boundaries = {"left", "right"}};
  equation.regions = block_regions(equation.mesh, blocks);
  equation.source.resize(equation.mesh.coordinates.rows());
  for (const int node : equation.mesh.boundaries["left"]) equation.fixed[node] = 1;
  for (const int node : equation.mesh.boundaries["right"]) equation.fixed[node] = 0;
  return equation;
}

}  // namespace ensgen::fem
