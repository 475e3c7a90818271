#pragma once

#include <memory>

#include "core/linear_operator.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"

namespace ensgen::fem {

/// The equation on all the nodes, fixed ones too, with a term for each patch. The equation must
/// outlive it.
std::shared_ptr<LinearOperator> make_projection(const Equation& equation, Patches patches);

}  // namespace ensgen::fem
