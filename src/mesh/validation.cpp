#include "mesh/validation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <ranges>

#include "core/format.hpp"
#include "core/text.hpp"
#include "mesh/point_index.hpp"
#include "mesh/simplex.hpp"

namespace ensgen::mesh {
namespace {

// Distances at which things touch, relative to a facet's width: within one part of the mesh, where
// a thin slit may be meant, and between parts that nothing else joins.
constexpr double touching = 1e-4;
constexpr double nearly_touching = 0.05;

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr const char* how_to_glue =
    "In Gmsh, apply BooleanFragments or Coherence to all the surfaces or volumes, and mesh again";

void refuse_flat_or_inverted(const Mesh& mesh, const Adjacency& adjacency,
                             std::span<const std::size_t> elements) {
  const std::size_t corners = mesh.cells.columns();
  std::vector<std::uint8_t> sides_taken(adjacency.firsts.size());
  std::vector<int> orientations(mesh.cells.rows());
  for (std::size_t cell = 0; cell < orientations.size(); ++cell)
    orientations[cell] = orientation_of(mesh.coordinates, mesh.cells.row(cell));
  std::map<std::size_t, int> folds;  // by cell
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    int side = orientations[cell];
    if (side == 0) {
      throw input_error("{} is degenerate: it has no {}. Mend element {}, or mesh again",
                        mesh.describe(cell), corners == 3 ? "area" : "volume", elements[cell]);
    }
    for (std::size_t k = 0; k < corners; ++k, side = -side) {
      const int first = adjacency.firsts[cell * corners + k];
      const auto bit = static_cast<std::uint8_t>((3 + side) / 2);
      if ((sides_taken[first] & bit) != 0) {
        ++folds[cell];
        ++folds[first / corners];
      }
      sides_taken[first] |= bit;
    }
  }
  if (folds.empty()) return;

  // An inverted cell is folded against several neighbours, and each of those against one cell.
  constexpr std::size_t most_named = 4;
  const int worst = std::ranges::max(folds | std::views::values);
  std::erase_if(folds, [&](const auto& each) { return each.second < std::min(worst, 2); });
  std::vector<std::string> named;
  for (const auto& [cell, count] : folds) {
    if (named.size() == most_named) break;
    named.push_back(formatted("element {} ({})", elements[cell], mesh.describe(cell)));
  }
  if (folds.size() > most_named) named.push_back(formatted("{} more", folds.size() - most_named));
  throw input_error(
      "these cells are inverted, or overlap their neighbours: {}. Mesh again, more finely there; a "
      "hexahedron or prism must not be warped by more than its thickness. If "
      "two surfaces or volumes overlap, apply BooleanFragments to them",
      listed(named));
}

/// An exterior facet, and what a line through it meets.
struct Probe {
  Facet facet;
  Corners corners;
  std::array<Vector, 3> points{};
  Vector normal{};   // outward, of length 1
  double width = 0;  // its length, or a triangle's least height
  Vector origin{};
  std::size_t axis = 0;  // of the line: the nearest to the normal

  int cover_outside = 0;
  int cover_inside = 1;
  bool grazes = false;  // the edge of some facet, which makes the counts unsure
  // The nearest facets that face this one, and that face the same way.
  std::pair<double, const Probe*> facing{infinity, nullptr};
  std::pair<double, const Probe*> following{infinity, nullptr};

  Probe(const Mesh& mesh, Facet own) : facet(own), corners(own.corners(mesh)) {
    const std::size_t dimension = mesh.dimension();
    for (std::size_t k = 0; k < dimension; ++k) points[k] = point_of(mesh.coordinates, corners[k]);
    const Vector u = points[1] - points[0];
    const Vector v = dimension == 3 ? points[2] - points[0] : Vector{0, 0, 1};
    const double measure = length(cross(u, v));
    width = dimension == 2 ? measure : measure / std::max({length(u), length(v), length(u - v)});
    normal = outward_normal(mesh, own);
    // Near the middle, at irrational weights that keep the line off a regular grid's edges.
    const auto [s, t] = dimension == 2 ? std::pair(0.4721359549995794, 0.0)
                                       : std::pair(std::numbers::inv_pi, 0.3678794411714423);
    for (std::size_t k = 0; k < 3; ++k) {
      origin[k] = points[0][k] + s * u[k] + t * v[k];
      if (std::abs(normal[k]) > std::abs(normal[axis])) axis = k;
    }
  }

  /// Counts the other facet if the line crosses it.
  void meet(const Probe& other, std::size_t dimension) {
    // The crossing's barycentric coordinates, up to a factor.
    std::array<double, 3> weights{};
    for (std::size_t k = 0; k < dimension; ++k) {
      const Vector next = other.points[(k + 1) % dimension] - origin;
      weights[k] = dimension == 3 ? cross(next, other.points[(k + 2) % 3] - origin)[axis]
                                  : (k == 0 ? 1 : -1) * next[1 - axis];
    }
    const double total = weights[0] + weights[1] + weights[2];
    double least = infinity;
    double offset = 0;
    for (std::size_t k = 0; k < dimension; ++k) {
      least = std::min(least, weights[k] / total);
      offset += weights[k] / total * (other.points[k][axis] - origin[axis]);
    }
    constexpr double rounding = 1e-9;
    if (total == 0 || least < -rounding) return;
    grazes |= least < rounding;

    const double distance = offset * normal[axis];
    const int sign = other.normal[axis] * normal[axis] > 0 ? 1 : -1;
    if (distance > touching * width) cover_outside += sign;
    if (distance < -touching * width) return;
    cover_inside += sign;
    auto& nearest = sign > 0 ? following : facing;
    if (distance < nearest.first) nearest = {distance, &other};
  }
};

void cast_lines(std::vector<Probe>& probes, std::size_t dimension) {
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const auto shadow = [=](const Vector& point) {
      return PointIndex::Point{point[(axis + 1) % dimension],
                               dimension == 3 ? point[(axis + 2) % 3] : 0};
    };
    std::vector<PointIndex::Entry> lines;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].axis == axis) lines.push_back({shadow(probes[i].origin), i});
    }
    const PointIndex index(std::move(lines));
    for (const Probe& other : probes) {
      if (other.normal[axis] == 0) continue;
      Vector low = other.points[0];
      Vector high = low;
      for (const Vector& point : std::span(other.points).first(dimension)) {
        std::ranges::transform(low, point, low.begin(), std::ranges::min);
        std::ranges::transform(high, point, high.begin(), std::ranges::max);
      }
      index.in_box(shadow(low), shadow(high), [&](std::size_t i) {
        if (&probes[i] != &other) probes[i].meet(other, dimension);
      });
    }
  }
}

/// Such nodes remain where curved sides are meshed apart and leave gaps, or parts meet at a point.
void add_doubled_nodes(const Mesh& mesh, std::span<const Probe> probes,
                       std::vector<Contact>& contacts) {
  std::vector<int> cell_at(mesh.coordinates.rows(), -1);
  std::vector<PointIndex::Entry> nodes;
  for (const Probe& probe : probes) {
    for (const std::size_t node : nodes_of(probe.corners)) {
      if (std::exchange(cell_at[node], probe.facet.cell) < 0)
        nodes.push_back({PointIndex::skew_view(point_of(mesh.coordinates, node)), node});
    }
  }
  const PointIndex index(nodes);
  for (const PointIndex::Entry& entry : nodes) {
    const std::size_t node = entry.number;
    const Vector point = point_of(mesh.coordinates, node);
    double shortest = infinity;
    for (const int corner : mesh.cells.row(cell_at[node])) {
      if (std::cmp_not_equal(corner, node))
        shortest = std::min(shortest, length(point_of(mesh.coordinates, corner) - point));
    }
    // Far below `touching`, since a thin layer's far side may be in another cell.
    const double reach = touching / 100 * shortest;
    index.near(point, reach, [&](std::size_t other) {
      if (other == node || length(point_of(mesh.coordinates, other) - point) > reach) return;
      const auto alone = [](std::size_t own) {
        return sorted_corners(std::array{narrow<int>(own)});
      };
      contacts.push_back({{alone(node), alone(other)}, {cell_at[node], cell_at[other]}, point});
    });
  }
}

/// As `parts_of`. Each part has a surface of its own, so with just one the cells need no visit.
std::vector<int> parts_within(const Mesh& mesh, std::span<const Probe> surface) {
  std::vector<std::pair<int, int>> edges;
  for (const Probe& facet : surface) {
    for (const int node : nodes_of(facet.corners).subspan(1))
      edges.emplace_back(facet.corners[0], node);
  }
  const std::vector<int> shells = classes_of(mesh.coordinates.rows(), edges);
  const bool is_one = std::ranges::all_of(
      edges, [&](const auto& edge) { return shells[edge.first] == shells[edges[0].first]; });
  return is_one ? std::vector<int>(shells.size()) : parts_of(mesh);
}

std::string between(const Mesh& mesh, const Vector& place, const std::array<int, 2>& cells) {
  return formatted("at {}, between {} and {}",
                   describe_point(std::span(place).first(mesh.dimension())),
                   mesh.describe(cells[0]), mesh.describe(cells[1]));
}

}  // namespace

Validity validate(const Mesh& mesh, const Adjacency& adjacency,
                  std::span<const std::size_t> elements) {
  refuse_flat_or_inverted(mesh, adjacency, elements);
  auto probes = mapped(adjacency.exterior, [&](Facet facet) { return Probe(mesh, facet); });
  cast_lines(probes, mesh.dimension());

  const std::vector<int> parts = parts_within(mesh, probes);
  Validity found;
  for (int node = 0; const int part : parts) found.parts += part == node++ ? 1 : 0;
  for (const Probe& probe : probes) {
    if (probe.grazes) continue;
    const auto [gap, facing] = probe.facing;
    const bool touches = probe.cover_outside > 0 && gap <= touching * probe.width;
    const Probe* const following = probe.following.second;
    if (following != nullptr && (probe.cover_inside > 1 || (probe.cover_outside > 0 && !touches))) {
      throw input_error(
          "its cells overlap at {}: beside {}, others cover that place, and reach as far as {}. {}",
          describe_point(std::span(probe.origin).first(mesh.dimension())),
          mesh.describe(probe.facet.cell), mesh.describe(following->facet.cell), how_to_glue);
    }
    if (touches || (gap <= nearly_touching * probe.width &&
                    parts[probe.corners[0]] != parts[facing->corners[0]])) {
      found.contacts.push_back(
          {{probe.corners, facing->corners}, {probe.facet.cell, facing->facet.cell}, probe.origin});
    }
  }
  add_doubled_nodes(mesh, probes, found.contacts);
  return found;
}

void require_glued(const Mesh& mesh, std::span<const Contact> contacts,
                   std::span<const std::string> cracks) {
  std::vector<bool> on_crack(mesh.coordinates.rows());
  for (const std::string& crack : cracks) {
    for (const int node : mesh.boundaries.members.at(crack)) on_crack[node] = true;
  }
  const auto is_crack = [&](const Corners& side) {
    return std::ranges::all_of(nodes_of(side), [&](int node) { return on_crack[node]; });
  };
  for (const Contact& contact : contacts) {
    if (std::ranges::any_of(contact.sides, is_crack)) continue;
    throw input_error(
        "its cells touch but do not share their nodes {}, so nothing would flow across. {}. If a "
        "crack is meant there, name its boundary in `problem.mesh.cracks`, or \"exterior\" for any",
        between(mesh, contact.place, contact.cells), how_to_glue);
  }
}

}  // namespace ensgen::mesh
