#pragma once

#include <cstdint>
#include <memory>

#include "transport/stencil.hpp"

namespace ensgen::transport {

/// K = G* e (I + 2 v v') G, the matrix of an interior-point step.
class NewtonMatrix {
 public:
  NewtonMatrix(const Layout& layout, double tolerance);

  /// False if rounding has left it indefinite.
  bool factorise(const Array<double>& weights, const Array<double>& e, const Triples<double>& v);

  /// The right-hand side in, and the solution out with its ghosts.
  void solve(Array<double>& values);

 private:
  Layout layout_;
  /// For each pair of a patch's cells and each patch: where in the stencil its entry goes.
  std::vector<std::uint32_t> places_;
  Array<double> multiplicity_;  // 2 where a wall makes one cell of the pair, and else 1
  Array<double> entries_;
  Array<double> stencil_;
  std::unique_ptr<StencilSolver> solver_;
};

}  // namespace ensgen::transport
