#pragma once

#include "core/quantity.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"

namespace ensgen::fem {

/// Throws InputError for a point outside the mesh, or an integral over no cell.
Quantity make_quantity(const QuantitySpec& spec, const Equation& equation,
                       const Coefficient& coefficient);

/// A probe for each node of a grid on the square or cube around the mesh, x fastest. It gives the
/// value there, or 0 outside the mesh.
Quantity on_grid(const Mesh& mesh, std::size_t side);

}  // namespace ensgen::fem
