#pragma once

#include <filesystem>

#include "fem/mesh.hpp"

namespace ensgen::fem {

/// Reads Gmsh 2.2 or 4.1, ASCII or binary. Cells that are no simplices are split, and the nodes in
/// the middle of curved cells are dropped. A physical group without a name is named by its tag.
/// Unless a group has that name, the boundary "exterior" is the whole surface.
///
/// It starts a Session of its own, so none may be running. Every failure is an InputError.
Mesh read_gmsh(const std::filesystem::path& path);

}  // namespace ensgen::fem
