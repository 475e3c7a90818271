#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "core/generator.hpp"
#include "neural/options.hpp"

namespace ensgen::neural {

struct Setting {
  /// The nodes along each axis of the square or cube that the solutions lie on.
  std::size_t side = 0;
  /// The CUDA device that trains. Sampling is on the CPU, so that any rank can do it.
  std::optional<int> gpu;
};

/// For any kind but the conditional one.
std::unique_ptr<LatentGenerator> make_generator(const Options& options,
                                                const Setting& setting = {});

/// The conditional VAE, whose two halves also see the parameters. These determine the solution, so
/// it predicts from the centre of the latent prior.
std::unique_ptr<Regressor> make_regressor(const Options& options, const Setting& setting = {});

/// What the shared module offers, under the name `ensgen_neural_module`. Programs load it when a
/// case first needs a network, since loading LibTorch takes longer than many whole runs.
struct Module {
  decltype(&make_generator) generator;
  decltype(&make_regressor) regressor;
};

}  // namespace ensgen::neural
