#include "sampling/design.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <boost/random/sobol.hpp>

namespace ensgen::sampling {
namespace {

constexpr std::array design_names{"random", "sobol", "latin-hypercube"};

std::uint64_t reversed(std::uint64_t x) {
  x = (x & 0x5555555555555555U) << 1U | (x >> 1U & 0x5555555555555555U);
  x = (x & 0x3333333333333333U) << 2U | (x >> 2U & 0x3333333333333333U);
  x = (x & 0x0f0f0f0f0f0f0f0fU) << 4U | (x >> 4U & 0x0f0f0f0f0f0f0f0fU);
  return std::byteswap(x);
}

/// Owen's nested scramble as a hash, after Laine and Karras: whether a digit flips depends only on
/// the digits before it. With the bits reversed, sums and products have just that property.
class Scramble {
 public:
  explicit Scramble(Seed seed) {
    for (std::size_t i = 0; i < keys_.size(); ++i) keys_[i] = seed.child(i).bits();
  }

  std::uint64_t operator()(std::uint64_t digits) const {
    std::uint64_t x = reversed(digits);
    for (std::size_t i = 0; i < keys_.size(); i += 2) {
      x += keys_[i];
      x ^= x * (keys_[i + 1] << 1U);
    }
    return reversed(x);
  }

 private:
  std::array<std::uint64_t, 8> keys_{};
};

void fill_sobol(Matrix<double>& points, std::size_t dimension, Seed seed, std::size_t first) {
  const auto scrambles =
      mapped(counting(dimension), [&](std::size_t j) { return Scramble(seed.child(j)); });

  // Boost leaves out point 0, the origin, without which the sequence is not a net.
  boost::random::sobol engine(dimension);
  engine.seed(std::max<std::size_t>(first, 1) - 1);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t j = 0; j < dimension; ++j) {
      points(i, j) = unit_interval(scrambles[j](first + i == 0 ? 0 : engine()));
    }
  }
}

/// Permutes the indices within each stretch from 2^k to 2^(k+1) - 1.
std::uint64_t shuffled(std::uint64_t index, Seed seed) {
  if (index < 2) return index;
  const std::uint64_t start = std::bit_floor(index);
  const auto shift = static_cast<unsigned>(std::bit_width(index) / 2);
  for (std::uint64_t round = 0; round < 4; ++round) {
    const std::uint64_t key = seed.child(start + round).bits();
    index = (index * (key | 1U) + (key >> 32U)) & (start - 1);
    index ^= index >> shift;
  }
  return start + index;
}

/// Each coordinate is a scrambled van der Corput sequence, in an order of its own.
void fill_latin_hypercube(Matrix<double>& points, Seed seed, std::size_t first) {
  for (std::size_t j = 0; j < points.columns(); ++j) {
    const Seed order = seed.child(j).child("order");
    const Scramble scramble(seed.child(j));
    for (std::size_t i = 0; i < points.rows(); ++i) {
      points(i, j) = unit_interval(scramble(reversed(shuffled(first + i, order))));
    }
  }
}

}  // namespace

std::string name_of(Design design) { return design_names.at(static_cast<std::size_t>(design)); }

Design read_design(Settings& table, std::string_view key) {
  const std::string name =
      table.choice(key, name_of(Design::sobol), {design_names.begin(), design_names.end()});
  return static_cast<Design>(std::ranges::find(design_names, name) - design_names.begin());
}

Matrix<double> unit_points(Design design, Seed seed, std::size_t dimension, std::size_t first,
                           std::size_t count) {
  constexpr std::size_t sobol_limit = boost::random::default_sobol_table::max_dimension;
  const std::size_t sobol_columns = design == Design::sobol ? std::min(dimension, sobol_limit) : 0;

  Matrix<double> points(count, dimension);
  if (design == Design::latin_hypercube) {
    fill_latin_hypercube(points, seed.child("strata"), first);
    return points;
  }
  if (sobol_columns > 0) fill_sobol(points, sobol_columns, seed.child("scramble"), first);
  for (std::size_t i = 0; i < count; ++i) {
    const Seed point = seed.child(first + i);
    for (std::size_t j = sobol_columns; j < dimension; ++j) {
      points(i, j) = unit_interval(point.child(j).bits());
    }
  }
  return points;
}

std::size_t permuted(std::size_t index, std::size_t count, Seed seed) {
  const std::size_t start = std::bit_ceil(count);
  do {
    index = shuffled(start + index, seed) - start;
  } while (index >= count);
  return index;
}

Matrix<double> standard_normals(std::size_t rows, std::size_t columns, Seed seed) {
  Matrix<double> points = unit_points(Design::random, seed, columns, 0, rows);
  std::ranges::transform(points.values(), points.values().begin(), standard_normal().quantile);
  return points;
}

}  // namespace ensgen::sampling
