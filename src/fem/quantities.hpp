#pragma once

#include "core/quantity.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"

namespace ensgen::fem {

/// Throws InputError for a point outside the mesh, or an integral over no cell.
Quantity make_quantity(const QuantitySpec& spec, const Equation& equation,
                       const Coefficient& coefficient);

}  // namespace ensgen::fem
