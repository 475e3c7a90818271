#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::fem {

/// Triangles or tetrahedra, in either orientation.
struct Mesh {
  Matrix<double> coordinates;                          // nodes × dimension
  Matrix<int> cells;                                   // cells × (dimension + 1)
  std::map<std::string, std::vector<int>> boundaries;  // the nodes of each

  std::size_t dimension() const { return coordinates.columns(); }
};

/// The sides of `unit_box`, low then high for each axis: left, right, bottom, top, back, front.
std::vector<std::string> box_sides(std::size_t dimension);

/// The unit square or cube with `cells` a side, each cut along its main diagonal into 2 or 6
/// simplices. Nodes run fastest in x.
Mesh unit_box(std::size_t cells, std::size_t dimension);

/// A row for each cell.
Matrix<double> centroids(const Mesh& mesh);

/// For each row of points, one of `count` compact clusters of equal size, by repeated bisection.
std::vector<int> clusters(const Matrix<double>& points, std::size_t count);

/// For each cell of a mesh of the unit box, the block that holds its centroid, x fastest.
/// A centroid on the border of two blocks belongs to the higher one.
std::vector<int> block_regions(const Mesh& mesh, std::span<const std::size_t> blocks);

}  // namespace ensgen::fem
