#pragma once

#include <memory>

#include "core/model.hpp"
#include "fem/assembly.hpp"
#include "fem/coefficient.hpp"
#include "fem/method.hpp"

namespace ensgen::fem {

/// The equation as a model, with a piece for each of its regions. Solving needs a Session.
std::unique_ptr<Model> make_diffusion(Equation equation, std::vector<Piece> pieces,
                                      const SolverOptions& options = {});

/// The equation with a coefficient that differs in every cell, so its regions are not used. The
/// first parameters weigh the modes of log D.
std::unique_ptr<Model> make_diffusion(Equation equation, LogField field,
                                      SolverOptions options = {});

}  // namespace ensgen::fem
