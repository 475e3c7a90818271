#pragma once

#include <memory>

#include "core/residual.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"

namespace ensgen::fem {

/// Both must outlive it.
std::unique_ptr<Residual> make_residual(const Equation& equation, const Coefficient& coefficient);

}  // namespace ensgen::fem
