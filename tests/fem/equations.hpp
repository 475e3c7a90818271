#pragma once

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "fem/boundaries.hpp"
#include "fem/diffusion.hpp"

namespace ensgen::fem {

/// u = 1 on the left and 0 on the right.
inline Equation block_equation(std::size_t cells, const std::vector<std::size_t>& blocks,
                               std::vector<Condition> more = {}) {
  using enum Condition::Kind;
  Equation equation{.mesh = mesh::unit_box(cells, blocks.size())};
  equation.regions = mesh::block_regions(equation.mesh, blocks);
  more.insert(more.end(), {{value, "left", 1}, {value, "right", 0}});
  impose(more, equation);
  return equation;
}

inline void add_source(Equation& equation, double density) {
  std::vector<int> cells(equation.mesh.cells.rows());
  std::ranges::iota(cells, 0);
  equation.forcings[0].add_source(equation.mesh, cells, density);
}

inline std::size_t regions_of(const Equation& equation) {
  return std::ranges::max(equation.regions) + 1;
}

/// With a parameter for each region.
inline std::unique_ptr<Model> make_blocks(const Equation& equation,
                                          const SolverOptions& options = {}) {
  std::vector<Piece> pieces;
  for (const std::string& name : numbered("D", regions_of(equation))) pieces.push_back({name});
  return make_diffusion(equation, pieces, options);
}

}  // namespace ensgen::fem
