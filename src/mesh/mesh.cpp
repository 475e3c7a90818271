#include "mesh/mesh.hpp"

#include <algorithm>
#include <ranges>

#include "core/format.hpp"
#include "core/text.hpp"

namespace ensgen::mesh {
namespace {

/// Gives the members the labels from `first` on.
void bisect(const Matrix<double>& points, std::span<std::size_t> members, std::size_t first,
            std::size_t count, std::vector<int>& labels) {
  if (count == 1) {
    for (const std::size_t member : members) labels[member] = narrow<int>(first);
    return;
  }
  const auto along = [&](std::size_t axis) {
    return [&points, axis](std::size_t member) { return std::pair(points(member, axis), member); };
  };
  const auto extent = [&](std::size_t axis) {
    const auto [low, high] = std::ranges::minmax(members, {}, along(axis));
    return points(high, axis) - points(low, axis);
  };
  const std::size_t axis =
      std::ranges::max(std::views::iota(std::size_t{0}, points.columns()), {}, extent);
  const std::size_t half = count / 2;
  const std::span<std::size_t> lower = members.first(members.size() * half / count);
  std::ranges::nth_element(members, members.begin() + std::ssize(lower), {}, along(axis));
  bisect(points, lower, first, half, labels);
  bisect(points, members.subspan(lower.size()), first + half, count - half, labels);
}

// Records hold no arrays of integers, and a user's name cannot be a key.

void save(Record& record, const std::string& kind, const Groups& groups) {
  for (std::size_t i = 0; const auto& [name, members] : groups.members) {
    nest(record, formatted("{}/{}", kind, i++),
         {{"name", name}, {"members", std::vector<double>(members.begin(), members.end())}});
  }
  nest(record, kind + "/tags", {groups.by_tag.begin(), groups.by_tag.end()});
}

Groups load(const Record& record, const std::string& kind) {
  Groups groups;
  for (Record group;
       !(group = subrecord(record, formatted("{}/{}", kind, groups.members.size()))).empty();) {
    const auto& members = field<std::vector<double>>(group, "members");
    groups.members[field<std::string>(group, "name")].assign(members.begin(), members.end());
  }
  for (const auto& [tag, name] : subrecord(record, kind + "/tags")) {
    groups.by_tag[tag] = std::get<std::string>(name);
  }
  return groups;
}

template <class To, class From>
Matrix<To> converted(const Matrix<From>& matrix) {
  return {matrix.rows(), matrix.columns(), {matrix.values().begin(), matrix.values().end()}};
}

}  // namespace

void Mesh::set_boundary(const std::string& name, std::vector<Corners> simplices) {
  simplices = sorted_set(std::move(simplices));
  std::vector<int>& corners = boundaries.members[name];
  for (const Corners& simplex : simplices) {
    for (const int node : std::span(simplex).first(dimension()))
      corners.push_back(node == no_corner ? corners.back() : node);
  }
}

std::vector<Corners> Mesh::simplices_on(const std::string& boundary) const {
  std::vector<Corners> simplices;
  for (std::span<const int> rest = boundaries.members.at(boundary); !rest.empty();
       rest = rest.subspan(dimension())) {
    Corners& corners = simplices.emplace_back(sorted_corners(rest.first(dimension())));
    std::ranges::fill(std::ranges::unique(corners), no_corner);
  }
  return simplices;
}

std::string describe_point(std::span<const double> point) {
  const auto place = mapped(point, [](double x) { return formatted("{:.9g}", x); });
  return formatted("({})", listed(place));
}

std::string Mesh::describe(std::size_t cell) const {
  std::string text = "the cell at " + describe_point(centroids(*this).row(cell));
  for (const auto& [name, members] : materials.members) {
    if (std::ranges::contains(members, cell)) text += formatted(" in `{}`", name);
  }
  return text;
}

Record record_of(const Mesh& mesh) {
  Record record{{"coordinates", mesh.coordinates}, {"cells", converted<double>(mesh.cells)}};
  save(record, "boundaries", mesh.boundaries);
  save(record, "materials", mesh.materials);
  if (!mesh.periodic.empty())
    record.emplace("periodic", std::vector<double>(mesh.periodic.begin(), mesh.periodic.end()));
  return record;
}

Mesh mesh_in(const Record& record) {
  Mesh mesh{field<Matrix<double>>(record, "coordinates"),
            converted<int>(field<Matrix<double>>(record, "cells")), load(record, "boundaries"),
            load(record, "materials")};
  if (record.contains("periodic")) {
    const auto& corners = field<std::vector<double>>(record, "periodic");
    mesh.periodic.assign(corners.begin(), corners.end());
  }
  return mesh;
}

double Box::extent() const {
  double longest = 0;
  for (std::size_t axis = 0; axis < low.size(); ++axis) {
    longest = std::max(longest, high[axis] - low[axis]);
  }
  return longest;
}

Box bounding_box(const Matrix<double>& points) {
  Box box;
  for (std::size_t axis = 0; axis < points.columns(); ++axis) {
    const auto [low, high] = std::ranges::minmax(points.column(axis));
    box.low.push_back(low);
    box.high.push_back(high);
  }
  return box;
}

std::vector<std::string> box_sides(std::size_t dimension) {
  std::vector<std::string> sides{"left", "right", "bottom", "top", "back", "front"};
  sides.resize(2 * dimension);
  return sides;
}

Mesh unit_box(std::size_t cells, std::size_t dimension) {
  const int side = narrow<int>(cells + 1);
  std::vector<int> strides;
  int nodes = 1;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    strides.push_back(nodes);
    nodes = narrow<int>(std::size_t{cells + 1} * nodes);
  }

  const std::vector<std::string> sides = box_sides(dimension);
  Mesh mesh{.coordinates = Matrix<double>(nodes, dimension), .grid_side = cells + 1};
  const auto add_facet = [&, strides](int stride, bool high, std::span<const int> facet) {
    if (facet[0] / stride % side != (high ? side - 1 : 0)) return;
    const std::size_t axis = std::ranges::find(strides, stride) - strides.begin();
    std::ranges::copy(facet,
                      back_inserter(mesh.boundaries.members[sides[2 * axis + (high ? 1 : 0)]]));
  };
  std::vector<int> corners;
  for (int node = 0; node < nodes; ++node) {
    bool starts_a_box = true;
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      const int index = node / strides[axis] % side;
      mesh.coordinates(node, axis) = index / to_real(cells);
      starts_a_box &= index < side - 1;
    }
    if (!starts_a_box) continue;
    // Kuhn's subdivision: a simplex for each order of the steps to the opposite corner.
    do {
      corners.push_back(node);
      for (const int step : strides) corners.push_back(corners.back() + step);
      // The facet without the simplex's last corner may lie on a low side of the box, and the facet
      // without its first corner on a high side.
      const std::span<const int> path = std::span(corners).last(dimension + 1);
      add_facet(strides.back(), false, path.first(dimension));
      add_facet(strides.front(), true, path.last(dimension));
    } while (std::ranges::next_permutation(strides).found);
  }
  const std::size_t count = corners.size() / (dimension + 1);
  mesh.cells = Matrix<int>(count, dimension + 1, std::move(corners));
  return mesh;
}

Matrix<double> centroids(const Mesh& mesh) {
  Matrix<double> points(mesh.cells.rows(), mesh.dimension());
  for (std::size_t cell = 0; cell < points.rows(); ++cell) {
    for (std::size_t axis = 0; axis < points.columns(); ++axis) {
      for (const int node : mesh.cells.row(cell))
        points(cell, axis) += mesh.coordinates(node, axis);
      points(cell, axis) /= to_real(mesh.cells.columns());
    }
  }
  return points;
}

std::vector<int> clusters(const Matrix<double>& points, std::size_t count) {
  std::vector<std::size_t> order = counting(points.rows());
  std::vector<int> labels(points.rows());
  bisect(points, order, 0, count, labels);
  return labels;
}

std::vector<int> block_regions(const Mesh& mesh, std::span<const std::size_t> blocks) {
  constexpr double tie = 1e-9;  // Keeps rounding from deciding a centroid on a border.
  const Matrix<double> points = centroids(mesh);
  const auto [low, high] = bounding_box(mesh.coordinates);
  std::vector<int> regions(points.rows());
  for (std::size_t cell = 0; cell < regions.size(); ++cell) {
    int stride = 1;
    for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
      const int count = narrow<int>(blocks[axis]);
      const double place = (points(cell, axis) - low[axis]) / (high[axis] - low[axis]);
      regions[cell] += stride * std::min(static_cast<int>(place * count + tie), count - 1);
      stride *= count;
    }
  }
  return regions;
}

}  // namespace ensgen::mesh
