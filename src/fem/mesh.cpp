#include "fem/mesh.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ensgen::fem {

std::vector<std::string> box_sides(std::size_t dimension) {
  std::vector<std::string> sides{"left", "right", "bottom", "top", "back", "front"};
  sides.resize(2 * dimension);
  return sides;
}

Mesh unit_box(std::size_t cells, std::size_t dimension) {
  const int side = narrow<int>(cells + 1);
  std::vector<int> strides;
  int nodes = 1;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    strides.push_back(nodes);
    nodes = narrow<int>(std::size_t{cells + 1} * nodes);
  }

  const std::vector<std::string> sides = box_sides(dimension);
  Mesh mesh{.coordinates = Matrix<double>(nodes, dimension)};
  std::vector<int> corners;
  for (int node = 0; node < nodes; ++node) {
    bool starts_a_box = true;
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      const int index = node / strides[axis] % side;
      mesh.coordinates(node, axis) = index / static_cast<double>(cells);
      if (index == 0) mesh.boundaries[sides[2 * axis]].push_back(node);
      if (index == side - 1) {
        mesh.boundaries[sides[2 * axis + 1]].push_back(node);
        starts_a_box = false;
      }
    }
    if (!starts_a_box) continue;
    // Kuhn's subdivision: a simplex for each order of the steps to the opposite corner.
    do {
      corners.push_back(node);
      for (const int step : strides) corners.push_back(corners.back() + step);
    } while (std::ranges::next_permutation(strides).found);
  }
  const std::size_t count = corners.size() / (dimension + 1);
  mesh.cells = Matrix<int>(count, dimension + 1, std::move(corners));
  return mesh;
}

std::vector<int> block_regions(const Mesh& mesh, std::span<const std::size_t> blocks) {
  constexpr double tie = 1e-9;  // Keeps rounding from deciding a centroid on a border.
  std::vector<int> regions(mesh.cells.rows());
  for (std::size_t cell = 0; cell < regions.size(); ++cell) {
    int stride = 1;
    for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
      double sum = 0;
      for (const int node : mesh.cells.row(cell)) sum += mesh.coordinates(node, axis);
      const double centroid = sum / static_cast<double>(mesh.cells.columns());
      const int count = narrow<int>(blocks[axis]);
      regions[cell] += stride * static_cast<int>(centroid * count + tie);
      stride *= count;
    }
  }
  return regions;
}

}  // namespace ensgen::fem
