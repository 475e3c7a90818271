#pragma once

#include <cstddef>
#include <memory>

#include "core/generator.hpp"
#include "core/settings.hpp"
#include "neural/beta_vae.hpp"

namespace ensgen::neural {

struct CvaeOptions {
  /// The principal components that it learns.
  std::size_t rank = 32;
  BetaVaeOptions network{
      .hidden{64, 64},
      .latent = 2,
      .beta = 0.1,
      .training{.epochs = 1000, .learning_rate = 1e-2, .weight_decay = 1e-6, .validation = 0}};
};

inline CvaeOptions read_cvae(Settings& table) {
  CvaeOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.network = read_autoencoder(table, options.network);
  return options;
}

/// A variational autoencoder whose two halves also see the parameters. These determine the
/// solution, so it predicts from the centre of the latent prior.
std::unique_ptr<Regressor> make_regressor(const CvaeOptions& options);

}  // namespace ensgen::neural
