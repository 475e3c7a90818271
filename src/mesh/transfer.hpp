#pragma once

#include "core/quantity.hpp"
#include "mesh/mesh.hpp"

namespace ensgen::mesh {

/// A probe for each node of a grid on the square or cube around the mesh, x fastest. It gives the
/// value there, or 0 outside the mesh.
Quantity on_grid(const Mesh& mesh, std::size_t side);

}  // namespace ensgen::mesh
