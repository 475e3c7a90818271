#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/settings.hpp"

// Free of LibTorch, so that checking a case does not load it.

namespace ensgen::neural {

enum class Kind : std::uint8_t { beta_vae, conv_vae, cvae, wae_gan, wae_mmd, gan, wgan };

/// How a reconstruction is judged. Two of them see only the means of a batch.
enum class Reconstruction : std::uint8_t { mse, ssmd, w1, w1_of_means };

/// How a Wasserstein GAN keeps its critic's slope within 1.
enum class Constraint : std::uint8_t { gradient_penalty, clipping, c_transform };

struct TrainingOptions {
  std::size_t epochs = 200;
  std::size_t batch = 32;
  double learning_rate = 2e-3;
  /// Whether the rate falls to zero along a cosine.
  bool anneal = true;
  double weight_decay = 1e-5;
  /// The share of the samples held out, to watch the loss on unseen data.
  double validation = 0.1;
  /// Unless it is 0, training stops after this many epochs without a better validation loss, and
  /// the best weights are kept.
  std::size_t patience = 0;
};

/// Each kind reads those that apply to it.
struct Options {
  Kind kind = Kind::beta_vae;
  /// The encoder's hidden widths or channels. A decoder has them in reverse.
  std::vector<std::size_t> hidden{128, 128};
  std::size_t latent = 8;
  double dropout = 0;
  /// The weight of the term that draws the codes to the prior.
  double beta = 1e-3;
  Reconstruction loss = Reconstruction::mse;
  double mass_weight = 0.25;
  double w1_tolerance = 1e-3;
  /// A sigmoid output on solutions as they are, rather than a linear one on standardised ones.
  bool sigmoid = false;
  /// Draws latent points from N(0, I), rather than from the encoded training set.
  bool sample_prior = false;
  /// The standard deviation of the noise on a Wasserstein autoencoder's codes, or on what a GAN's
  /// critic sees.
  double noise = 0;
  Constraint constraint = Constraint::gradient_penalty;
  std::size_t critic_steps = 1;
  /// The gradient penalty's weight, or the bound on clipped weights.
  double strength = 1;
  double residual_weight = 0;
  /// The most principal components to learn in place of the nodes; 0 for none.
  std::optional<std::size_t> rank;
  TrainingOptions training;

  bool uses_transport() const { return loss >= Reconstruction::w1; }
  bool is_adversarial() const { return kind >= Kind::gan; }

  /// `rank`, or what suits this many outputs.
  std::size_t components(std::size_t outputs) const;

  /// Throws InputError if the network cannot give solutions that span this range.
  void require_range(double lowest, double highest) const;
};

Options default_options(Kind kind);
Options read_options(Kind kind, Settings& table);

}  // namespace ensgen::neural
