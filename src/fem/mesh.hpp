#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/record.hpp"

namespace ensgen::fem {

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
  Groups boundaries;           // the corners of one facet after another
  Groups materials;            // cells

  std::size_t dimension() const { return coordinates.columns(); }

  /// Each once.
  std::vector<int> nodes_on(const std::string& boundary) const;

  /// "the cell at (0.5, 0.25) in `rock`"
  std::string describe(std::size_t cell) const;
};

Record record_of(const Mesh& mesh);
Mesh mesh_in(const Record& record);

struct Box {
  std::vector<double> low;
  std::vector<double> high;

  /// The longest side.
  double extent() const;
};

Box bounding_box(const Matrix<double>& points);

/// A cell in a part of the mesh that touches none of these nodes, if there is one.
std::optional<std::size_t> cell_apart_from(const Mesh& mesh, const std::map<int, double>& nodes);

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

}  // namespace ensgen::fem
