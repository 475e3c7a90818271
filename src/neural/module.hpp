#pragma once

#include <memory>

#include "neural/beta_vae.hpp"
#include "neural/cvae.hpp"

namespace ensgen::neural {

/// What the shared module offers, under the name `ensgen_neural_module`. Programs load it when a
/// case first needs a network, since loading LibTorch takes longer than many whole runs.
struct Module {
  std::unique_ptr<Generator> (*beta_vae)(const BetaVaeOptions&);
  std::unique_ptr<Regressor> (*cvae)(const CvaeOptions&);
};

}  // namespace ensgen::neural
