#pragma once

#include <cstddef>
#include <optional>

#include "core/generator_spec.hpp"

namespace ensgen::reduced {

struct MinimalResidualOptions {
  std::size_t rank = 128;
  /// The most terms of the operator, for a coefficient that differs in every cell.
  std::size_t patches = 1024;
  /// An RMS error of one sample that is small enough, if 1e-5 of the spread is not.
  std::optional<double> tolerance;
};

/// The decoder is the PCA basis of the solves. For given parameters, the latent point is the one
/// whose residual is least in the energy norm. It needs the operator of the conditions.
GeneratorSpec spec_of(const MinimalResidualOptions& options);
GeneratorSpec read_minimal_residual(Settings& table, const Accuracy& accuracy);

}  // namespace ensgen::reduced
