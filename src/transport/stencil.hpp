#pragma once

#include <array>
#include <memory>

#include "transport/patches.hpp"

namespace ensgen::transport {

/// A symmetric nine-point matrix is five arrays over the cells, one after the other. Each couples
/// a cell to the one that lies this many rows and columns further on.
inline constexpr std::array<std::array<int, 2>, 5> neighbours{
    {{0, 0}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}};

class StencilSolver {
 public:
  virtual ~StencilSolver() = default;

  /// False unless the matrix is positive definite. It must stay unchanged until the last `solve`.
  virtual bool factorise(const Array<double>& stencil) = 0;

  /// In place, on the cells.
  virtual void solve(Array<double>& values) = 0;
};

/// Eliminates row after row of cells, with explicit inverses. For short rows between walls that is
/// the quickest, but it loses more digits than Cholesky's method.
std::unique_ptr<StencilSolver> block_solver(const Layout& layout);

/// CHOLMOD.
std::unique_ptr<StencilSolver> sparse_solver(const Layout& layout);

}  // namespace ensgen::transport
