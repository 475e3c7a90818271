#include "mesh/splitting.hpp"

#include <algorithm>
#include <utility>

#include "mesh/simplex.hpp"

namespace ensgen::mesh {
namespace {

using Nodes = std::vector<int>;

/// The corners of each face, in order around it.
const std::vector<Nodes>& faces_of(Shape shape) {
  static const std::map<Shape, std::vector<Nodes>> faces{
      {Shape::hexahedron,
       {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {2, 3, 7, 6}, {1, 2, 6, 5}, {0, 3, 7, 4}}},
      {Shape::prism, {{0, 1, 2}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
      {Shape::pyramid, {{0, 1, 2, 3}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}}};
  return faces.at(shape);
}

}  // namespace

int Splitting::first_of(std::span<const int> nodes) const {
  return std::ranges::min(nodes, {}, [&](int node) { return std::pair(classes_[node], node); });
}

std::vector<Nodes> Splitting::triangles_of(Nodes polygon) const {
  std::ranges::rotate(polygon, std::ranges::find(polygon, first_of(polygon)));
  polygon.erase(std::ranges::unique(polygon).begin(), polygon.end());
  if (polygon.back() == polygon.front()) polygon.pop_back();
  if (polygon.size() < 4) return {polygon.size() == 3 ? 1U : 0U, polygon};

  const auto from = [&](std::size_t apex) {
    const auto at = [&](std::size_t k) { return polygon[(apex + k) % 4]; };
    return std::vector<Nodes>{{at(0), at(1), at(2)}, {at(0), at(2), at(3)}};
  };
  // A cell that is not strictly convex must be cut at its widest corner.
  const auto is_sound = [&](const std::vector<Nodes>& two) {
    return orientation_of(*points_, two[0]) * orientation_of(*points_, two[1]) > 0;
  };
  return from(points_->columns() == 3 || is_sound(from(0)) ? 0 : 1);
}

void Splitting::split(const Element& element, std::vector<Corners>& simplices) const {
  const std::span<const int> corners = element.corners();
  if (std::cmp_equal(corners.size(), dimension_of(element.shape) + 1)) {
    simplices.push_back(sorted_corners(corners));
    return;
  }
  if (element.shape == Shape::quadrilateral) {
    for (const Nodes& triangle : triangles_of({corners.begin(), corners.end()}))
      simplices.push_back(sorted_corners(triangle));
    return;
  }
  const int apex = first_of(corners);
  for (Nodes face : faces_of(element.shape)) {
    for (int& corner : face) corner = corners[corner];
    if (std::ranges::contains(face, apex)) continue;
    for (const Nodes& base : triangles_of(face))
      simplices.push_back(sorted_corners(std::array{apex, base[0], base[1], base[2]}));
  }
}

}  // namespace ensgen::mesh
