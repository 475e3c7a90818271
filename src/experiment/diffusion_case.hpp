#pragma once

#include "core/settings.hpp"
#include "experiment/case.hpp"

namespace ensgen::experiment {

/// Reads the table `problem` of kind "diffusion".
ProblemCase read_diffusion(Settings& problem);

}  // namespace ensgen::experiment
