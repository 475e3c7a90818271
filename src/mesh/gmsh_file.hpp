#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::mesh {

/// A mesh lists its cells in this order.
enum class Shape : std::uint8_t {
  tetrahedron,
  hexahedron,
  prism,
  pyramid,
  triangle,
  quadrilateral,
  line,
  point
};

constexpr int dimension_of(Shape shape) {
  return std::array{3, 3, 3, 3, 2, 2, 1, 0}[static_cast<std::size_t>(shape)];
}

constexpr std::size_t corners_of(Shape shape) {
  return std::array{4, 8, 6, 5, 3, 4, 2, 1}[static_cast<std::size_t>(shape)];
}

struct Element {
  Shape shape;
  int groups;          // an index into GmshFile::groups
  std::size_t number;  // as in the file
  std::array<int, 8> nodes;

  /// Rows of GmshFile::points, in Gmsh's order.
  std::span<const int> corners() const { return std::span(nodes).first(corners_of(shape)); }
};

/// A 4 × 4 matrix, by rows.
using AffineMap = std::array<double, 16>;

/// One entity of the geometry is the periodic image of another.
struct PeriodicLink {
  int dimension;
  std::optional<AffineMap> map;
  /// Of nodes. Gmsh leaves them out for structured surfaces.
  std::vector<std::pair<int, int>> pairs;
};

/// What a Gmsh file holds. Every index is in range, and every coordinate is finite.
struct GmshFile {
  /// A dimension and a tag.
  using Key = std::pair<int, int>;

  Matrix<double> points{0, 3};
  std::vector<Element> elements;
  /// Lists of physical tags, without their signs, which only give an orientation.
  std::vector<std::set<int>> groups;
  std::map<Key, std::string> names;
  std::vector<PeriodicLink> links;
  /// Entities of the geometry that have no element. Only version 4.1 tells.
  std::set<Key> unmeshed;
};

/// Reads version 2.2 or 4.1, ASCII or binary. Throws InputError, with the line or section at fault.
GmshFile parse_gmsh(std::string_view bytes);

}  // namespace ensgen::mesh
