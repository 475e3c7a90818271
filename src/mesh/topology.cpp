#include "mesh/topology.hpp"

#include <utility>

#include <boost/pending/disjoint_sets.hpp>

namespace ensgen::mesh {
namespace {

using Sets = boost::disjoint_sets_with_storage<>;

std::vector<int> lowest_members(Sets& sets, std::size_t count) {
  std::vector<int> lowest(count);
  for (std::size_t i = count; i-- > 0;) lowest[sets.find_set(i)] = narrow<int>(i);
  for (std::size_t i = 0; i < count; ++i) lowest[i] = lowest[sets.find_set(i)];
  return lowest;
}

}  // namespace

Vector outward_normal(const Mesh& mesh, Facet facet) {
  const Corners corners = facet.corners(mesh);
  const auto edge_to = [&](int node) {
    return point_of(mesh.coordinates, node) - point_of(mesh.coordinates, corners[0]);
  };
  Vector normal =
      cross(edge_to(corners[1]), mesh.dimension() == 3 ? edge_to(corners[2]) : Vector{0, 0, 1});
  const double sign = dot(normal, edge_to(mesh.cells(facet.cell, facet.corner))) > 0 ? -1 : 1;
  for (const double scale = sign / length(normal); double& x : normal) x *= scale;
  return normal;
}

Adjacency::Adjacency(const Mesh& mesh) {
  const auto facet = [is_solid = mesh.dimension() == 3](std::size_t place) {
    const auto i = static_cast<int>(place);
    return is_solid ? Facet{i / 4, i % 4} : Facet{i / 3, i % 3};
  };
  firsts = first_equal(mesh.cells.values().size(), mesh.coordinates.rows(),
                       [&](std::size_t i) { return facet(i).corners(mesh); });
  std::vector<bool> shared(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (std::cmp_not_equal(firsts[i], i)) shared[i] = shared[firsts[i]] = true;
  }
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (!shared[i]) exterior.push_back(facet(i));
  }
}

std::vector<bool> lie_on_cells(const Mesh& mesh, std::span<const Corners> simplices) {
  std::vector<std::vector<std::size_t>> starting_at(mesh.coordinates.rows());
  std::vector<bool> starts_one(starting_at.size());
  for (std::size_t i = 0; i < simplices.size(); ++i) {
    starting_at[simplices[i][0]].push_back(i);
    starts_one[simplices[i][0]] = true;
  }
  std::vector<bool> found(simplices.size());
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> corners = mesh.cells.row(cell);
    for (const int node : corners) {
      if (!starts_one[node]) continue;
      for (const std::size_t i : starting_at[node]) {
        if (!found[i]) found[i] = std::ranges::includes(corners, nodes_of(simplices[i]));
      }
    }
  }
  return found;
}

std::vector<int> classes_of(std::size_t nodes, std::span<const std::pair<int, int>> pairs) {
  Sets sets(nodes);
  for (const auto& [one, other] : pairs) sets.union_set<std::size_t>(one, other);
  return lowest_members(sets, nodes);
}

std::vector<int> parts_of(const Mesh& mesh) {
  Sets sets(mesh.coordinates.rows());
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    for (const int node : mesh.cells.row(cell).subspan(1))
      sets.union_set<std::size_t>(mesh.cells(cell, 0), node);
  }
  return lowest_members(sets, mesh.coordinates.rows());
}

}  // namespace ensgen::mesh
