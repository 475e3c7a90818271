#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/generator.hpp"
#include "core/settings.hpp"
#include "neural/training_options.hpp"

namespace ensgen::neural {

/// How a reconstruction is judged. Two of them see only the means of a batch.
enum class Reconstruction : std::uint8_t { mse, ssmd, w1, w1_of_means };

struct BetaVaeOptions {
  /// The encoder's hidden widths. The decoder has them in reverse.
  std::vector<std::size_t> hidden{128, 128};
  std::size_t latent = 8;
  double dropout = 0;
  double beta = 1e-3;
  Reconstruction loss = Reconstruction::mse;
  // For the W1 losses.
  double mass_weight = 0.25;
  double w1_tolerance = 1e-3;
  /// A sigmoid output on solutions as they are, rather than a linear one on standardised ones.
  bool sigmoid = false;
  /// Draws latent points from N(0, I), rather than from the encoded training set.
  bool sample_prior = false;
  TrainingOptions training;

  bool uses_transport() const { return loss >= Reconstruction::w1; }
};

/// The keys that every variational autoencoder has. `options` has the defaults.
inline BetaVaeOptions read_autoencoder(Settings& table, BetaVaeOptions options) {
  options.hidden = table.counts("hidden", options.hidden, {1, 65'536});
  options.latent = table.count("latent", options.latent, {1, 65'536});
  options.dropout = table.real("dropout", options.dropout, below_one);
  options.beta = table.real("beta", options.beta, non_negative);
  const Settings::Names losses{"mse", "ssmd", "w1", "w1-mean"};
  const std::string loss = table.choice("loss", losses.front(), losses);
  options.loss = static_cast<Reconstruction>(std::ranges::find(losses, loss) - losses.begin());
  if (options.uses_transport()) {
    options.mass_weight = table.real("mass_weight", options.mass_weight, positive);
    options.w1_tolerance =
        table.real("w1_tolerance", options.w1_tolerance, {.min = 1e-7, .max = 0.5});
  }
  options.training = read_training_options(table, options.training);
  return options;
}

inline BetaVaeOptions read_beta_vae(Settings& table) {
  BetaVaeOptions options = read_autoencoder(table, {});
  options.sigmoid = table.choice("output", "linear", {"linear", "sigmoid"}) == "sigmoid";
  options.sample_prior = table.choice("draw", "posterior", {"posterior", "prior"}) == "prior";
  return options;
}

std::unique_ptr<Generator> make_generator(const BetaVaeOptions& options);

}  // namespace ensgen::neural
