#pragma once

#include <span>
#include <vector>

#include "mesh/gmsh_file.hpp"
#include "mesh/mesh.hpp"

namespace ensgen::mesh {

/// Cuts elements into simplices, with no new nodes. Each quadrilateral face is cut from its first
/// corner in one order of all the nodes, so the elements on either side of it agree.
class Splitting {
 public:
  /// The order is by `classes`, in which periodic images are equal so that their faces agree too,
  /// and then by index. The points have as many columns as the mesh has dimensions.
  Splitting(const Matrix<double>& points, std::span<const int> classes)
      : points_(&points), classes_(classes) {}

  /// Appends them. An element with a node twice, such as a collapsed hexahedron, gives fewer.
  void split(const Element& element, std::vector<Corners>& simplices) const;

 private:
  int first_of(std::span<const int> nodes) const;
  std::vector<std::vector<int>> triangles_of(std::vector<int> polygon) const;

  const Matrix<double>* points_;
  std::span<const int> classes_;
};

}  // namespace ensgen::mesh
