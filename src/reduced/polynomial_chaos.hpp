#pragma once

#include <cstddef>
#include <memory>

#include "core/generator.hpp"
#include "core/settings.hpp"

namespace ensgen::reduced {

struct PolynomialChaosOptions {
  std::size_t rank = 32;
  /// In any one parameter.
  std::size_t degree = 16;
  /// The simplest products that terms are chosen from.
  std::size_t candidates = 2000;
};

inline PolynomialChaosOptions read_polynomial_chaos(Settings& table) {
  PolynomialChaosOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.degree = table.count("degree", options.degree, {1, 40});
  options.candidates = table.count("candidates", options.candidates, {1, 100'000});
  return options;
}

/// For each principal component, a sparse sum of products of polynomials that are orthonormal under
/// each parameter's own law.
std::unique_ptr<ConditionalGenerator> make_generator(const PolynomialChaosOptions& options,
                                                     const Conditions& conditions);

}  // namespace ensgen::reduced
