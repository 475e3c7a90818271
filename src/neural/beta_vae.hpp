#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/generator.hpp"
#include "core/settings.hpp"
#include "neural/training_options.hpp"

namespace ensgen::neural {

struct BetaVaeOptions {
  /// The encoder's hidden widths. The decoder has them in reverse.
  std::vector<std::size_t> hidden{128, 128};
  std::size_t latent = 8;
  double dropout = 0;
  double beta = 1e-3;
  /// The thesis's loss, which sees only the batch mean of the error.
  bool ssmd = false;
  /// A sigmoid output on solutions as they are, rather than a linear one on standardised ones.
  bool sigmoid = false;
  /// Draws latent points from N(0, I), rather than from the encoded training set.
  bool sample_prior = false;
  TrainingOptions training;
};

/// The keys that every variational autoencoder has. `options` has the defaults.
inline BetaVaeOptions read_autoencoder(Settings& table, BetaVaeOptions options) {
  options.hidden = table.counts("hidden", options.hidden, {1, 65'536});
  options.latent = table.count("latent", options.latent, {1, 65'536});
  options.dropout = table.real("dropout", options.dropout, below_one);
  options.beta = table.real("beta", options.beta, non_negative);
  options.training = read_training_options(table, options.training);
  return options;
}

inline BetaVaeOptions read_beta_vae(Settings& table) {
  BetaVaeOptions options = read_autoencoder(table, {});
  options.ssmd = table.choice("loss", "mse", {"mse", "ssmd"}) == "ssmd";
  options.sigmoid = table.choice("output", "linear", {"linear", "sigmoid"}) == "sigmoid";
  options.sample_prior = table.choice("draw", "posterior", {"posterior", "prior"}) == "prior";
  return options;
}

std::unique_ptr<Generator> make_generator(const BetaVaeOptions& options);

}  // namespace ensgen::neural
