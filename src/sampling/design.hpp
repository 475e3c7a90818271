#pragma once

#include <cstddef>
#include <cstdint>

#include "core/matrix.hpp"
#include "core/seed.hpp"
#include "sampling/distribution.hpp"

namespace ensgen::sampling {

enum class Design : std::uint8_t {
  random,
  /// Scrambled Sobol points. Each is uniform, and different seeds give independent sets.
  /// Coordinates beyond the 3667 that have direction numbers are random.
  sobol,
  /// The first 2^k points are a Latin hypercube for every k, so a set can grow.
  latin_hypercube,
};

/// As cases and journals name it.
std::string name_of(Design design);

/// What the key of a stored fit ends in, if its generator draws by this design.
inline std::string key_suffix(Design design) {
  return design == Design::sobol ? "" : '/' + name_of(design);
}

Design read_design(Settings& table, std::string_view key);

/// Points `first` to `first + count - 1` of an endless sequence in the open unit cube, a row each.
/// A point depends only on the seed and its index, so any rank can make any stretch.
Matrix<double> unit_points(Design design, Seed seed, std::size_t dimension, std::size_t first,
                           std::size_t count);

/// Entry `index` of a shuffle of the numbers below `count`.
std::size_t permuted(std::size_t index, std::size_t count, Seed seed);

/// Independent, with a row for each sample.
Matrix<double> standard_normals(std::size_t rows, std::size_t columns, Seed seed);

}  // namespace ensgen::sampling
