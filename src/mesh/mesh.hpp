#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/record.hpp"

namespace ensgen::mesh {

/// The nodes of a simplex in ascending order, and then `no_corner`.
using Corners = std::array<int, 4>;
inline constexpr int no_corner = INT_MAX;

inline Corners sorted_corners(std::span<const int> nodes) {
  Corners corners{no_corner, no_corner, no_corner, no_corner};
  for (int node : nodes) {
    for (int& corner : corners) {
      if (node < corner) std::swap(node, corner);
    }
  }
  return corners;
}

inline std::span<const int> nodes_of(const Corners& corners) {
  return {corners.begin(), std::ranges::find(corners, no_corner)};
}

/// Named sets of cells or of facets.
struct Groups {
  std::map<std::string, std::vector<int>> members;
  /// The name of the group with each of Gmsh's physical tags.
  std::map<std::string, std::string> by_tag;
};

/// Triangles or tetrahedra, in either orientation.
struct Mesh {
  Matrix<double> coordinates;  // nodes × dimension
  Matrix<int> cells;           // cells × (dimension + 1)
  /// The corners of one facet after another. A point or a line with fewer repeats its last.
  Groups boundaries;
  Groups materials;  // cells
  /// The corners of an exterior facet and then those of its periodic image, one pair after another.
  std::vector<int> periodic;
  /// The nodes along each axis of a `unit_box`, and else 0.
  std::size_t grid_side = 0;

  std::size_t dimension() const { return coordinates.columns(); }

  void set_boundary(const std::string& name, std::vector<Corners> simplices);
  std::vector<Corners> simplices_on(const std::string& boundary) const;

  /// "the cell at (0.5, 0.25) in `rock`"
  std::string describe(std::size_t cell) const;
};

/// "(0.5, 0.25)"
std::string describe_point(std::span<const double> point);

Record record_of(const Mesh& mesh);
Mesh mesh_in(const Record& record);

struct Box {
  std::vector<double> low;
  std::vector<double> high;

  /// The longest side.
  double extent() const;
};

Box bounding_box(const Matrix<double>& points);

/// The sides of `unit_box`, low then high for each axis: left, right, bottom, top, back, front.
std::vector<std::string> box_sides(std::size_t dimension);

/// The unit square or cube with `cells` a side, each cut along its main diagonal into 2 or 6
/// simplices. Nodes run fastest in x.
Mesh unit_box(std::size_t cells, std::size_t dimension);

/// A row for each cell.
Matrix<double> centroids(const Mesh& mesh);

/// For each row of points, one of `count` compact clusters of equal size, by repeated bisection.
std::vector<int> clusters(const Matrix<double>& points, std::size_t count);

/// For each cell, the block of the bounding box that holds its centroid, x fastest.
/// A centroid on the border of two blocks belongs to the higher one.
std::vector<int> block_regions(const Mesh& mesh, std::span<const std::size_t> blocks);

}  // namespace ensgen::mesh
