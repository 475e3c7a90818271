#include "mesh/simplex.hpp"

#include <cmath>

#include "core/format.hpp"

namespace ensgen::mesh {
namespace {

/// From the first corner to each of the others.
std::array<Vector, 3> edges_of(const Matrix<double>& points, std::span<const int> corners) {
  std::array<Vector, 3> edges{};
  for (std::size_t k = 0; k + 1 < corners.size(); ++k)
    edges[k] = point_of(points, corners[k + 1]) - point_of(points, corners[0]);
  return edges;
}

}  // namespace

double Simplex::stiffness(std::size_t i, std::size_t j) const {
  const double product = dot(gradients[i], gradients[j]);
  const double norms = dot(gradients[i], gradients[i]) * dot(gradients[j], gradients[j]);
  return product * product < 1e-30 * norms ? 0 : volume * product;
}

Simplex measure(const Mesh& mesh, std::size_t cell) {
  const std::size_t dimension = mesh.dimension();
  const std::span<const int> nodes = mesh.cells.row(cell);
  std::array<Vector, 3> edges = edges_of(mesh.coordinates, nodes);
  if (dimension == 2) edges[2][2] = 1;  // A triangle is the base of a prism of height one.
  const double determinant = dot(edges[0], cross(edges[1], edges[2]));
  if (!std::isnormal(determinant)) throw input_error("cell {} has no volume", cell + 1);

  Simplex simplex{.volume = std::abs(determinant) / (dimension == 2 ? 2 : 6)};
  for (std::size_t k = 0; k < dimension; ++k) {
    const Vector normal = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      simplex.gradients[k + 1][axis] = normal[axis] / determinant;
      simplex.gradients[0][axis] -= normal[axis] / determinant;
    }
  }
  return simplex;
}

double volume_of(const Matrix<double>& points, std::span<const int> corners) {
  if (corners.size() == 1) return 1;
  const auto [a, b, c] = edges_of(points, corners);
  const Vector normal = cross(a, b);
  if (corners.size() == 4) return std::abs(dot(normal, c)) / 6;
  return corners.size() == 3 ? length(normal) / 2 : length(a);
}

std::optional<std::array<double, 4>> hats_at(const Mesh& mesh, std::size_t cell,
                                             const Simplex& simplex,
                                             std::span<const double> point) {
  constexpr double slack = 1e-10;
  std::array<double, 4> hats{};
  for (std::size_t i = 0; i < mesh.cells.columns(); ++i) {
    hats[i] = 1;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      hats[i] +=
          simplex.gradients[i][axis] * (point[axis] - mesh.coordinates(mesh.cells(cell, i), axis));
    }
    if (hats[i] < -slack) return std::nullopt;
  }
  return hats;
}

}  // namespace ensgen::mesh
