#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "mesh/simplex.hpp"

namespace ensgen::mesh {

/// For each of `count` simplices, the first that has the same corners. A counting sort by the
/// lowest corner leaves only short stretches to compare.
template <class CornersOf>
std::vector<int> first_equal(std::size_t count, std::size_t nodes, const CornersOf& corners_of) {
  std::vector<int> ends(nodes + 1);
  for (std::size_t i = 0; i < count; ++i) ++ends[corners_of(i)[0] + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  struct Entry {
    std::array<int, 3> others;
    int index;
  };
  std::vector<Entry> entries(narrow<int>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const Corners corners = corners_of(i);
    entries[ends[corners[0]]++] = {{corners[1], corners[2], corners[3]}, static_cast<int>(i)};
  }
  std::vector<int> firsts(count);
  for (std::size_t node = 0, start = 0; node < nodes; start = ends[node++]) {
    const std::span<Entry> stretch = std::span(entries).subspan(start, ends[node] - start);
    std::ranges::sort(stretch, {}, [](const Entry& e) {
      return std::tie(e.others[0], e.others[1], e.others[2], e.index);
    });
    for (const Entry* first = stretch.data(); const Entry& entry : stretch) {
      if (entry.others != first->others) first = &entry;
      firsts[entry.index] = first->index;
    }
  }
  return firsts;
}

/// The side of a cell that lies opposite one of its corners.
struct Facet {
  int cell;
  int corner;

  /// The cell's own corners must be in ascending order, as they are in a mesh from a file.
  Corners corners(const Mesh& mesh) const {
    const std::span<const int> all = mesh.cells.row(cell);
    const auto at = [&](int k) { return all[k < corner ? k : k + 1]; };
    return {at(0), at(1), all.size() == 4 ? at(2) : no_corner, no_corner};
  }
};

/// Of length 1.
Vector outward_normal(const Mesh& mesh, Facet facet);

/// How the cells of a mesh adjoin.
struct Adjacency {
  /// For facet k of cell c, at c × corners + k: the place of the first facet with its nodes.
  std::vector<int> firsts;
  /// Those that belong to one cell only.
  std::vector<Facet> exterior;

  explicit Adjacency(const Mesh& mesh);
};

/// Whether each simplex is a corner, an edge or a facet of some cell.
std::vector<bool> lie_on_cells(const Mesh& mesh, std::span<const Corners> simplices);

/// For each node, the lowest node that the pairs join it to.
std::vector<int> classes_of(std::size_t nodes, std::span<const std::pair<int, int>> pairs);

/// For each node, the lowest node that a chain of cells joins it to.
std::vector<int> parts_of(const Mesh& mesh);

}  // namespace ensgen::mesh
