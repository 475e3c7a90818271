#include "fem/simplex.hpp"

#include <cmath>
#include <format>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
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
  std::array<Vector, 3> edges{};
  if (dimension == 2) edges[2][2] = 1;  // A triangle is the base of a prism of height one.
  for (std::size_t k = 0; k < dimension; ++k) {
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      edges[k][axis] = mesh.coordinates(nodes[k + 1], axis) - mesh.coordinates(nodes[0], axis);
    }
  }
  const double determinant = dot(edges[0], cross(edges[1], edges[2]));
  if (!std::isnormal(determinant)) throw InputError(std::format("cell {} has no volume", cell + 1));

  Simplex simplex{.volume = std::abs(determinant) / (dimension == 2 ? 2 : 6),
                  .corners = nodes.size()};
  for (std::size_t k = 0; k < dimension; ++k) {
    const Vector normal = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      simplex.gradients[k + 1][axis] = normal[axis] / determinant;
      simplex.gradients[0][axis] -= normal[axis] / determinant;
    }
  }
  return simplex;
}

}  // namespace ensgen::fem
