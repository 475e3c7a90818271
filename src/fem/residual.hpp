#pragma once

#include <memory>

#include "core/residual.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"

namespace ensgen::fem {

/// The coefficient must outlive it.
std::unique_ptr<Residual> make_residual(System system, const Coefficient& coefficient);

}  // namespace ensgen::fem
