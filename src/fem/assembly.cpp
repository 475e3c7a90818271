#include "fem/assembly.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numeric>
#include <tuple>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

struct Simplex {
  std::array<Vector, 4> gradients{};  // of each corner's hat function
  double volume = 0;

  /// Exactly zero across a right angle. Leaving those entries out turns a structured mesh's
  /// seven-point stencil into five points, which nearly halves the cost of a factorisation.
  double stiffness(std::size_t i, std::size_t j) const {
    const double product = dot(gradients[i], gradients[j]);
    const double norms = dot(gradients[i], gradients[i]) * dot(gradients[j], gradients[j]);
    return product * product < 1e-30 * norms ? 0 : volume * product;
  }
};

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

}  // namespace

System assemble(const Equation& equation) {
  const Mesh& mesh = equation.mesh;
  const std::size_t corners = mesh.cells.columns();
  System system{.dimension = mesh.dimension()};
  std::vector<int> unknown(mesh.coordinates.rows(), -1);
  for (int node = 0; std::cmp_less(node, unknown.size()); ++node) {
    if (equation.fixed.contains(node)) continue;
    unknown[node] = narrow<int>(system.free_nodes.size());
    system.free_nodes.push_back(node);
  }
  system.load.resize(system.free_nodes.size());

  std::vector<Term> terms;
  terms.reserve(mesh.cells.rows() * corners * corners);
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    const int region = equation.regions[cell];
    const Simplex simplex = measure(mesh, cell);
    const double mass = simplex.volume / static_cast<double>(corners * (corners + 1));
    for (std::size_t i = 0; i < corners; ++i) {
      const int row = unknown[nodes[i]];
      if (row < 0) continue;
      for (std::size_t j = 0; j < corners; ++j) {
        system.load[row] += (i == j ? 2 : 1) * mass * equation.source[nodes[j]];
        const double weight = simplex.stiffness(i, j);
        if (weight == 0) continue;
        if (const int column = unknown[nodes[j]]; column >= 0) {
          terms.push_back({row, column, region, weight});
        } else {
          system.lift.push_back({row, 0, region, weight * equation.fixed.at(nodes[j])});
        }
      }
    }
  }
  system.matrix = merged(terms, system.load.size());
  system.lift = merged(system.lift, system.load.size());
  return system;
}

std::vector<Term> merged(std::span<const Term> terms, std::size_t rows) {
  // A counting sort by row leaves only short stretches to compare.
  std::vector<std::size_t> starts(rows + 1);
  for (const Term& term : terms) ++starts[term.row];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<const Term*> order(terms.size());
  for (const Term& term : terms) order[--starts[term.row]] = &term;

  const auto place = [](const Term& term) { return std::tie(term.row, term.column, term.region); };
  const auto before = [&](const Term* a, const Term* b) { return place(*a) < place(*b); };
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::sort(std::span(order).subspan(starts[row], starts[row + 1] - starts[row]), before);
  }

  std::vector<Term> result;
  for (const Term* term : order) {
    if (!result.empty() && place(result.back()) == place(*term)) {
      result.back().weight += term->weight;
    } else {
      result.push_back(*term);
    }
  }
  return result;
}

}  // namespace ensgen::fem
