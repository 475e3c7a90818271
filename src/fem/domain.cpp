#include "fem/domain.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "fem/boundaries.hpp"

namespace ensgen::fem {
namespace {

bool holds(const Shape& shape, std::span<const double> point) {
  double square = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double offset = point[axis] - shape.low[axis];
    if (!shape.radius && (offset < 0 || point[axis] >= shape.high[axis])) return false;
    square += offset * offset;
  }
  return !shape.radius || square < *shape.radius * *shape.radius;
}

void add_shapes(Mesh& mesh, const std::map<std::string, Shape>& shapes) {
  if (shapes.empty()) return;
  const Matrix<double> points = mesh::centroids(mesh);
  for (const auto& [name, shape] : shapes) {
    std::vector<int>& cells = mesh.materials.members[name];
    for (int cell = 0; std::cmp_less(cell, points.rows()); ++cell) {
      if (holds(shape, points.row(cell))) cells.push_back(cell);
    }
    if (cells.empty()) throw input_error("`problem.shapes.{}` holds the centroid of no cell", name);
  }
}

/// For each cell, the entry that applies there, or -1. A shape goes over a material, and a region
/// over one that it lies within. No other overlap has a plain meaning.
std::vector<int> owners(const Domain& domain, const Mesh& mesh,
                        const std::vector<Assignment>& entries, const char* key) {
  std::vector<int> all = counting<int>(mesh.cells.rows());
  const auto cells_of = [&](int k) -> const std::vector<int>& {
    return entries[k].name.empty() ? all : mesh.materials.members.at(entries[k].name);
  };
  const auto layer = [&](int k) {
    return entries[k].name.empty() ? 0 : 1 + domain.shapes.count(entries[k].name);
  };
  std::vector<int> order = counting<int>(entries.size());
  std::ranges::sort(order, {},
                    [&](int k) { return std::tuple(layer(k), -std::ssize(cells_of(k)), k); });

  std::vector<int> owner(all.size(), -1);
  for (const int k : order) {
    std::set<int> beneath;
    for (const int cell : cells_of(k)) beneath.insert(std::exchange(owner[cell], k));
    for (const int other : beneath) {
      if (other < 0 || other == k || layer(other) < layer(k)) continue;
      if (beneath.size() == 1 && cells_of(k).size() < cells_of(other).size()) continue;
      throw input_error("`{}`: `{}` and `{}` overlap, and neither lies within the other", key,
                        entries[other].name, entries[k].name);
    }
  }
  return owner;
}

std::vector<Condition> conditions_of(const Domain& domain) {
  using enum Condition::Kind;
  std::vector<Condition> all;
  all.reserve(domain.dirichlet.size() + domain.fluxes.size());
  for (const auto& [name, number] : domain.dirichlet) all.push_back({value, name, number});
  for (const auto& [name, number] : domain.fluxes) all.push_back({outflow, name, number});
  return all;
}

void add_sources(Equation& equation, const Domain& domain) {
  const std::vector<int> owner = owners(domain, equation.mesh, domain.sources, "problem.source");
  for (int k = 0; const Assignment& entry : domain.sources) {
    std::vector<int> cells;
    for (int cell = 0; entry.number != 0.0 && std::cmp_less(cell, owner.size()); ++cell) {
      if (owner[cell] == k) cells.push_back(cell);
    }
    equation.forcing_for(!entry.number).add_source(equation.mesh, cells, entry.number.value_or(1));
    ++k;
  }
}

}  // namespace

Equation Domain::equation() const {
  Equation made{.mesh = file_mesh ? *file_mesh : mesh::unit_box(cells, dimension)};
  Mesh& mesh = made.mesh;
  add_shapes(mesh, shapes);
  if (!blocks.empty()) {
    made.regions = mesh::block_regions(mesh, blocks);
    std::vector<std::vector<int>> in_block(coefficients.size());
    for (int cell = 0; const int block : made.regions) in_block[block].push_back(cell++);
    for (std::size_t k = 0; k < in_block.size(); ++k) {
      mesh.materials.members.try_emplace(coefficients[k].name, std::move(in_block[k]));
    }
  } else if (!coefficients.empty()) {
    made.regions = owners(*this, mesh, coefficients, "problem.coefficient.regions");
    if (const auto bare = std::ranges::find(made.regions, -1); bare != made.regions.end()) {
      throw input_error(
          "`problem.coefficient.regions` has no value for {}; add one, or a `default` "
          "beside `regions`",
          mesh.describe(bare - made.regions.begin()));
    }
  }

  impose(conditions_of(*this), made);
  add_sources(made, *this);
  if (const auto cell = file_mesh ? made.floating_cell() : std::nullopt) {
    throw input_error(
        "the problem is singular: `problem.dirichlet` fixes no node in the part of the "
        "mesh with {}",
        mesh.describe(*cell));
  }
  return made;
}

}  // namespace ensgen::fem
