#pragma once

#include <cstddef>
#include <cstdint>

namespace ensgen::fem {

enum class Method : std::uint8_t {
  automatic,
  cholesky,      // PETSc's own
  supernodal,    // CHOLMOD
  condensation,  // see Condensation
  multigrid,     // conjugate gradients with algebraic multigrid
  deflation,     // conjugate gradients; see Deflation
};

struct SolverOptions {
  Method method = Method::automatic;
  /// The solves of the whole run, over all ranks. A long set-up does not pay for a few.
  std::size_t planned_solves = SIZE_MAX;
  /// Whether regions have interiors that could be condensed.
  bool large_regions = true;
};

}  // namespace ensgen::fem
