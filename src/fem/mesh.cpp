#include "fem/mesh.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

/// Gives the members the labels from `first` on.
void bisect(const Matrix<double>& points, std::span<std::size_t> members, std::size_t first,
            std::size_t count, std::vector<int>& labels) {
  if (count == 1) {
    for (const std::size_t member : members) labels[member] = narrow<int>(first);
    return;
  }
  const auto along = [&](std::size_t axis) {
    return [&points, axis](std::size_t member) { return std::pair(points(member, axis), member); };
  };
  const auto extent = [&](std::size_t axis) {
    const auto [low, high] = std::ranges::minmax(members, {}, along(axis));
    return points(high, axis) - points(low, axis);
  };
  const std::size_t axis =
      std::ranges::max(std::views::iota(std::size_t{0}, points.columns()), {}, extent);
  const std::size_t half = count / 2;
  const std::span<std::size_t> lower = members.first(members.size() * half / count);
  std::ranges::nth_element(members, members.begin() + std::ssize(lower), {}, along(axis));
  bisect(points, lower, first, half, labels);
  bisect(points, members.subspan(lower.size()), first + half, count - half, labels);
}

}  // namespace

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

Matrix<double> centroids(const Mesh& mesh) {
  Matrix<double> points(mesh.cells.rows(), mesh.dimension());
  for (std::size_t cell = 0; cell < points.rows(); ++cell) {
    for (std::size_t axis = 0; axis < points.columns(); ++axis) {
      for (const int node : mesh.cells.row(cell))
        points(cell, axis) += mesh.coordinates(node, axis);
      points(cell, axis) /= static_cast<double>(mesh.cells.columns());
    }
  }
  return points;
}

std::vector<int> clusters(const Matrix<double>& points, std::size_t count) {
  std::vector<std::size_t> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> labels(points.rows());
  bisect(points, order, 0, count, labels);
  return labels;
}

std::vector<int> block_regions(const Mesh& mesh, std::span<const std::size_t> blocks) {
  constexpr double tie = 1e-9;  // Keeps rounding from deciding a centroid on a border.
  const Matrix<double> points = centroids(mesh);
  std::vector<int> regions(points.rows());
  for (std::size_t cell = 0; cell < regions.size(); ++cell) {
    int stride = 1;
    for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
      const int count = narrow<int>(blocks[axis]);
      regions[cell] += stride * static_cast<int>(points(cell, axis) * count + tie);
      stride *= count;
    }
  }
  return regions;
}

}  // namespace ensgen::fem
