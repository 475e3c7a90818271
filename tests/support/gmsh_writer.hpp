#pragma once

#include <array>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace ensgen::testing {

/// A mesh to be written as a Gmsh file.
struct Drawing {
  using Point = std::array<double, 3>;

  struct Piece {
    int type;  // Gmsh's
    std::vector<int> nodes;
    std::vector<std::string> groups;
  };

  std::vector<Point> points;
  std::vector<Piece> pieces;
  std::vector<std::pair<int, int>> images;
  /// The shift along x from a side to its image, if the file gives only that.
  std::optional<double> period;

  /// The node there, which is new unless `shared` and there is one.
  int node(const Point& point, bool shared = true);

  /// A rectangle or a box of `cells` along each axis, as triangles or quadrilaterals, or hexahedra.
  /// Its sides are in the groups MATERIAL-left, MATERIAL-right, and so on.
  void add_box(const std::string& material, const Point& low, const Point& high,
               const std::vector<int>& cells, bool glued = true, bool triangles = false);
};

/// In version 2.2, as text.
std::string gmsh_file(const Drawing& drawing);

/// In any version and encoding, with nodes, elements and tags in any order, groups and cells
/// reversed, and nodes that nothing uses. Unless `reorders`, the nodes keep their order.
std::string gmsh_file(Drawing drawing, std::mt19937& random, bool reorders = true);

}  // namespace ensgen::testing
