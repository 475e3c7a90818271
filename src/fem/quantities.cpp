#include "fem/quantities.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "fem/simplex.hpp"

namespace ensgen::fem {
namespace {

Quantity value_at(std::span<const double> point, const Mesh& mesh) {
  constexpr double slack = 1e-10;
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    const Simplex simplex = measure(mesh, cell);
    Quantity value;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      double hat = 1;
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        hat += simplex.gradients[i][axis] * (point[axis] - mesh.coordinates(nodes[i], axis));
      }
      if (hat < -slack) break;
      value.entries.push_back({0, static_cast<std::size_t>(nodes[i]), hat});
    }
    if (value.entries.size() == nodes.size()) return value;
  }
  throw InputError("its point lies outside the mesh");
}

Quantity integral(const QuantitySpec& spec, const Equation& equation) {
  const Mesh& mesh = equation.mesh;
  const Matrix<double> points = centroids(mesh);
  std::vector<double> weights(mesh.coordinates.rows());
  for (std::size_t cell = 0; cell < points.rows(); ++cell) {
    bool inside = !spec.region || *spec.region == equation.regions[cell];
    for (std::size_t axis = 0; axis < spec.min.size(); ++axis) {
      inside &= spec.min[axis] <= points(cell, axis) && points(cell, axis) < spec.max[axis];
    }
    if (!inside) continue;
    const double share = measure(mesh, cell).volume / static_cast<double>(mesh.cells.columns());
    for (const int node : mesh.cells.row(cell)) weights[node] += share;
  }
  Quantity sum;
  for (std::size_t node = 0; node < weights.size(); ++node) {
    if (weights[node] > 0) sum.entries.push_back({0, node, weights[node]});
  }
  if (sum.entries.empty()) throw InputError("no cell has its centroid there");
  return sum;
}

/// The outward flux is what the equations of the boundary's nodes leave unbalanced. Unlike a
/// gradient at the boundary, that is conservative: all the fluxes add up to the source. A node on
/// several fixed boundaries gives each an equal share.
Quantity flux(const std::string& boundary, const Equation& equation,
              const Coefficient& coefficient) {
  const Mesh& mesh = equation.mesh;
  std::vector<double> boundaries_at(mesh.coordinates.rows());
  for (const std::string& name : equation.fixed_boundaries) {
    for (const int node : mesh.boundaries.at(name)) ++boundaries_at[node];
  }
  std::vector<double> share(boundaries_at.size());
  for (const int node : mesh.boundaries.at(boundary)) share[node] = 1 / boundaries_at[node];

  Quantity outflow;
  std::vector<int> regions;
  std::map<int, std::size_t> probe_of;
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (share[nodes[i]] == 0) continue;
      const Simplex simplex = measure(mesh, cell);
      const auto [probe, is_new] = probe_of.try_emplace(equation.regions[cell], regions.size());
      if (is_new) regions.push_back(equation.regions[cell]);
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        outflow.offset += share[nodes[i]] * simplex.mass(i, j) * equation.source[nodes[j]];
        outflow.entries.push_back({probe->second, static_cast<std::size_t>(nodes[j]),
                                   -share[nodes[i]] * simplex.stiffness(i, j)});
      }
    }
  }
  outflow.probes = regions.size();
  outflow.factors = coefficient.on(regions);
  return outflow;
}

}  // namespace

Quantity make_quantity(const QuantitySpec& spec, const Equation& equation,
                       const Coefficient& coefficient) {
  if (spec.kind == QuantitySpec::Kind::flux) return flux(spec.boundary, equation, coefficient);
  if (spec.kind == QuantitySpec::Kind::point) return value_at(spec.point, equation.mesh);
  return integral(spec, equation);
}

}  // namespace ensgen::fem
