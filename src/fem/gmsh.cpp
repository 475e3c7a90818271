#include "fem/gmsh.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <numeric>

#include "core/error.hpp"
#include "fem/gmsh_preamble.hpp"
#include "fem/plex.hpp"
#include "fem/session.hpp"
#include "fem/simplex.hpp"

namespace ensgen::fem {
namespace {

/// Without the axis along which a mesh of two dimensions has no extent.
Matrix<double> flattened(const Matrix<double>& points, int dimension) {
  if (!std::ranges::all_of(points.values(), [](double x) { return std::abs(x) < 1e100; })) {
    throw InputError("a coordinate is not a finite number");
  }
  if (dimension == 3) return points;
  const Box box = bounding_box(points);
  if (box.high[2] - box.low[2] > 1e-9 * box.extent()) {
    throw InputError(
        "its cells are surfaces that do not lie in one plane of constant z; if it is a solid, put "
        "its volumes in a physical group, since Gmsh saves nothing else");
  }
  return beside(Matrix<double>(points.rows(), 1, points.column(0)),
                Matrix<double>(points.rows(), 1, points.column(1)));
}

/// A quadrilateral that is not convex must be cut at its inner corner, which gives the least area.
Nodes simplices_of(const Plex& plex, int cell, const Nodes& corners, const Matrix<double>& points) {
  if (corners.size() == points.columns() + 1) return corners;
  Nodes best = plex.fan(cell, corners.front());
  if (points.columns() == 3) return best;
  const auto area = [&](std::span<const int> two) {
    return volume_of(points, two.first(3)) + volume_of(points, two.last(3));
  };
  for (const int apex : corners) {
    const Nodes other = plex.fan(cell, apex);
    if (other.size() == 6 && area(other) < (1 - 1e-9) * area(best)) best = other;
  }
  return best;
}

Mesh mesh_of(const Plex& plex, const Preamble& preamble) {
  const int dimension = plex.dimension();
  if (dimension < 2) {
    throw InputError(
        "it has no cells of two or three dimensions; put the surfaces or volumes in a physical "
        "group, since Gmsh saves nothing else");
  }
  Mesh mesh{.coordinates = flattened(plex.coordinates(), dimension)};

  // Version 2.2 repeats a cell for each group that it is in.
  const std::size_t size = dimension + 1;
  Nodes simplices;
  std::map<Nodes, std::pair<std::size_t, std::size_t>> known;
  std::vector<const std::pair<std::size_t, std::size_t>*> pieces;
  for (const int cell : plex.points_at(0)) {
    const auto [entry, is_new] = known.try_emplace(plex.corners(cell));
    pieces.push_back(&entry->second);
    if (!is_new) continue;
    entry->second.first = simplices.size() / size;
    std::ranges::copy(simplices_of(plex, cell, entry->first, mesh.coordinates),
                      back_inserter(simplices));
    entry->second.second = simplices.size() / size;
  }
  mesh.cells = Matrix<int>(simplices.size() / size, size, simplices);

  const auto group = [&](Groups& groups, int of_dimension, int tag) -> Nodes& {
    const auto named = preamble.names.find({of_dimension, tag});
    const std::string number = std::to_string(tag);
    return groups
        .members[groups.by_tag[number] = named == preamble.names.end() ? number : named->second];
  };
  for (const auto& [tag, cells] : plex.tagged("Cell Sets")) {
    Nodes& members = group(mesh.materials, dimension, tag);
    for (const int cell : cells) {
      for (std::size_t i = pieces[cell]->first; i < pieces[cell]->second; ++i) {
        members.push_back(narrow<int>(i));
      }
    }
  }
  for (const auto& [tag, facets] : plex.tagged("Face Sets")) {
    Nodes& members = group(mesh.boundaries, dimension - 1, tag);
    for (const int facet : facets) std::ranges::copy(plex.split(facet), back_inserter(members));
  }
  if (const auto [exterior, is_new] = mesh.boundaries.members.try_emplace("exterior"); is_new) {
    for (const int facet : plex.points_at(1)) {
      const auto cells = plex.cells_beside(facet);
      if (std::ranges::all_of(cells, [&](int cell) { return pieces[cell] == pieces[cells[0]]; })) {
        std::ranges::copy(plex.split(facet), back_inserter(exterior->second));
      }
    }
  }
  return mesh;
}

/// Gmsh also saves points of the geometry, such as the centre of an arc.
void drop_unused_nodes(Mesh& mesh) {
  Nodes numbers(mesh.coordinates.rows());
  for (const int node : mesh.cells.values()) numbers[node] = 1;
  mesh.coordinates =
      rows_where(mesh.coordinates, [&](std::size_t node) { return numbers[node] == 1; });
  std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), 0);
  for (int& node : mesh.cells.values()) node = numbers[node];
  for (auto& [name, nodes] : mesh.boundaries.members) {
    for (int& node : nodes) node = numbers[node];
  }
}

void refuse_degenerate_cells(const Mesh& mesh) {
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    if (is_degenerate(mesh, cell)) {
      throw InputError(std::format("{} is degenerate: it has no {}", mesh.describe(cell),
                                   mesh.dimension() == 2 ? "area" : "volume"));
    }
  }
}

}  // namespace

Mesh read_gmsh(const std::filesystem::path& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(std::strerror(errno));
    const Preamble preamble = read_preamble(file);
    // Before version 4, an element's later tags are not physical ones.
    const Session session(
        std::format("-dm_plex_gmsh_spacedim 3 -dm_plex_gmsh_periodic 0 -dm_plex_gmsh_highorder 0 "
                    "-dm_plex_gmsh_hybrid 0 -dm_plex_gmsh_multiple_tags {}",
                    preamble.version >= 4));
    Mesh mesh = mesh_of(Plex(path), preamble);
    drop_unused_nodes(mesh);
    refuse_degenerate_cells(mesh);
    return mesh;
  } catch (const std::runtime_error& error) {
    throw InputError(std::format("cannot use the mesh {}: {}", path.string(), error.what()));
  }
}

}  // namespace ensgen::fem
