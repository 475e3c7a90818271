#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/mesh.hpp"
#include "mesh/validation.hpp"

namespace ensgen::mesh {

struct ImportedMesh {
  Mesh mesh;
  /// For `require_glued`.
  std::vector<Contact> contacts;
  /// The boundaries that do not lie on the cells, each with a place where it does not.
  std::map<std::string, std::string> loose;
  /// What may be meant, or may be an oversight.
  std::vector<std::string> notes;
};

/// Reads a Gmsh file's bytes into valid cells. Those that are no simplices are split, and the nodes
/// in the middle of curved cells are dropped, as are nodes that no cell uses. A physical group
/// without a name is named by its tag. Unless a group has that name, the boundary "exterior" is the
/// whole surface. Every failure is an InputError.
ImportedMesh read_gmsh(std::string_view bytes, bool periodic = true);

}  // namespace ensgen::mesh
