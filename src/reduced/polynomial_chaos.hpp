#pragma once

#include <cstddef>

#include "core/generator_spec.hpp"

namespace ensgen::reduced {

struct PolynomialChaosOptions {
  std::size_t rank = 32;
  /// In any one parameter.
  std::size_t degree = 16;
  /// The simplest products that terms are chosen from.
  std::size_t candidates = 2000;
};

/// For each principal component, a sparse sum of products of polynomials that are orthonormal under
/// each parameter's own law.
GeneratorSpec spec_of(const PolynomialChaosOptions& options);
GeneratorSpec read_polynomial_chaos(Settings& table, const Accuracy& accuracy);

}  // namespace ensgen::reduced
