#include "fem/quantities.hpp"

#include <map>

#include "algebra/dense.hpp"
#include "core/error.hpp"
#include "mesh/simplex.hpp"

namespace ensgen::fem {
namespace {

Quantity value_at(std::span<const double> point, const Mesh& mesh) {
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const auto hats = hats_at(mesh, cell, measure(mesh, cell), point);
    if (!hats) continue;
    Quantity value;
    for (std::size_t i = 0; i < mesh.cells.columns(); ++i) {
      value.entries.push_back({0, static_cast<std::size_t>(mesh.cells(cell, i)), (*hats)[i]});
    }
    return value;
  }
  throw InputError("its point lies outside the mesh");
}

Quantity integral(const QuantitySpec& spec, const Mesh& mesh) {
  const Matrix<double> points = centroids(mesh);
  std::vector<int> cells = counting<int>(points.rows());
  if (!spec.region.empty()) cells = mesh.materials.members.at(spec.region);
  for (std::size_t axis = 0; axis < spec.min.size(); ++axis) {
    std::erase_if(cells, [&](int cell) {
      return points(cell, axis) < spec.min[axis] || points(cell, axis) >= spec.max[axis];
    });
  }
  Forcing unit{.load = std::vector<double>(mesh.coordinates.rows())};
  unit.add_source(mesh, cells, 1);
  const std::vector<double>& weights = unit.load;
  Quantity sum;
  for (std::size_t node = 0; node < weights.size(); ++node) {
    if (weights[node] > 0) sum.entries.push_back({0, node, weights[node]});
  }
  if (sum.entries.empty()) throw InputError("no cell has its centroid there");
  return sum;
}

/// The outward flux is what the equations of the boundary's nodes leave unbalanced. Unlike a
/// gradient at the boundary, that is conservative: all the fluxes add up to the source.
Quantity flux(const std::string& boundary, const Equation& equation,
              const Coefficient& coefficient) {
  const Mesh& mesh = equation.mesh;
  std::vector<double> share(mesh.coordinates.rows());
  for (const auto& [node, part] : equation.outlets.at(boundary)) share[node] = part;

  Quantity outflow;
  std::vector<int> regions;
  std::map<int, std::size_t> probe_of;
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (share[nodes[i]] == 0) continue;
      const mesh::Simplex simplex = measure(mesh, cell);
      const auto [probe, is_new] = probe_of.try_emplace(equation.regions[cell], regions.size());
      if (is_new) regions.push_back(equation.regions[cell]);
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        outflow.entries.push_back({probe->second, static_cast<std::size_t>(nodes[j]),
                                   -share[nodes[i]] * simplex.stiffness(i, j)});
      }
    }
  }
  outflow.offset = algebra::dot(share, equation.forcings.front().load);
  for (const Forcing& forcing : std::span(equation.forcings).subspan(1)) {
    outflow.slopes.push_back(algebra::dot(share, forcing.load));
  }
  if (regions.empty()) throw InputError("other conditions override its boundary everywhere");
  outflow.probes = regions.size();
  outflow.factors = coefficient.on(regions);
  return outflow;
}

}  // namespace

Quantity make_quantity(const QuantitySpec& spec, const Equation& equation,
                       const Coefficient& coefficient) {
  if (spec.kind == QuantitySpec::Kind::flux) return flux(spec.boundary, equation, coefficient);
  if (spec.kind == QuantitySpec::Kind::point) return value_at(spec.point, equation.mesh);
  return integral(spec, equation.mesh);
}

}  // namespace ensgen::fem
