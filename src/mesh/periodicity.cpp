#include "mesh/periodicity.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "mesh/point_index.hpp"
#include "mesh/simplex.hpp"

namespace ensgen::mesh {
namespace {

void add_pair(Mesh& mesh, const Corners& one, const Corners& other) {
  for (const Corners& side : {one, other}) extend(mesh.periodic, nodes_of(side));
}

void pair_by_classes(Mesh& mesh, std::span<const Facet> exterior, std::span<const int> classes) {
  std::map<Corners, std::vector<Corners>> by_classes;
  for (const Facet& facet : exterior) {
    Corners corners = facet.corners(mesh);
    std::ranges::stable_sort(std::span(corners).first(mesh.dimension()), {},
                             [&](int node) { return classes[node]; });
    Corners key = corners;
    for (int& node : std::span(key).first(mesh.dimension())) node = classes[node];
    // A facet that reaches from one periodic side to the other is not on either.
    if (std::ranges::adjacent_find(nodes_of(key)) != nodes_of(key).end()) continue;
    for (const Corners& earlier : by_classes[key]) add_pair(mesh, earlier, corners);
    by_classes[key].push_back(corners);
  }
}

Vector image_of(const AffineMap& map, const Vector& point) {
  const auto row = [&](std::size_t i) {
    return dot({map[4 * i], map[4 * i + 1], map[4 * i + 2]}, point) + map[4 * i + 3];
  };
  return {row(0), row(1), row(2)};
}

/// An image need not be one facet, since the two sides may be cut along different diagonals.
void pair_by_maps(Mesh& mesh, std::span<const Facet> exterior, std::span<const AffineMap> maps) {
  std::vector<PointIndex::Entry> corners;
  const std::size_t size = mesh.dimension();
  for (const Facet& facet : exterior) {
    for (const Corners own = facet.corners(mesh); const int node : nodes_of(own))
      corners.push_back({PointIndex::skew_view(point_of(mesh.coordinates, node)), corners.size()});
  }
  const PointIndex index(std::move(corners));
  const auto node_at = [&](const Vector& point, const Vector& normal, double reach) {
    int found = no_corner;
    index.near(point, reach, [&](std::size_t corner) {
      const Facet& facet = exterior[corner / size];
      const int node = facet.corners(mesh)[corner % size];
      if (length(point_of(mesh.coordinates, node) - point) <= reach &&
          dot(outward_normal(mesh, facet), normal) < -0.9 * length(normal))
        found = node;
    });
    return found;
  };
  for (const AffineMap& map : maps) {
    for (const Facet& facet : exterior) {
      const Corners own = facet.corners(mesh);
      const double reach =
          1e-3 * length(point_of(mesh.coordinates, own[1]) - point_of(mesh.coordinates, own[0]));
      const Vector normal = image_of(map, outward_normal(mesh, facet)) - image_of(map, {});
      Corners image = own;
      for (int& node : std::span(image).first(size))
        node = node_at(image_of(map, point_of(mesh.coordinates, node)), normal, reach);
      if (nodes_of(image).size() == size) add_pair(mesh, own, image);
    }
  }
}

}  // namespace

void pair_periodic_facets(Mesh& mesh, std::span<const Facet> exterior, std::span<const int> classes,
                          std::span<const AffineMap> maps) {
  pair_by_classes(mesh, exterior, classes);
  if (!maps.empty()) pair_by_maps(mesh, exterior, maps);
}

std::string describe_periods(const Mesh& mesh) {
  constexpr std::size_t most = 3;
  const std::size_t size = mesh.dimension();
  const double unit = 1e-6 * bounding_box(mesh.coordinates).extent();
  std::set<std::string> shifts;
  for (std::size_t i = 0; i < mesh.periodic.size() && shifts.size() <= most; i += 2 * size) {
    Vector shift = point_of(mesh.coordinates, mesh.periodic[i + size]) -
                   point_of(mesh.coordinates, mesh.periodic[i]);
    for (double& x : shift) x = std::round(x / unit) * unit;
    shift = std::max(shift, Vector{} - shift) + Vector{};  // The sum turns -0 into 0.
    shifts.insert(describe_point(std::span(shift).first(size)));
  }
  return shifts.size() > most ? "a rotation" : listed({shifts.begin(), shifts.end()});
}

}  // namespace ensgen::mesh
