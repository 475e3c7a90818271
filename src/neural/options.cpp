#include "neural/options.hpp"

#include "core/format.hpp"

// A stored model is found by the keys that its table resolves to. So a key that the β-VAE has
// gained since the first stored runs is read only where it is given or applies.

namespace ensgen::neural {
namespace {

void read_training(Settings& table, TrainingOptions& options) {
  options.epochs = table.count("epochs", options.epochs, {1, 10'000'000});
  options.batch = table.count("batch", options.batch, {1, 1'000'000});
  options.learning_rate = table.real("learning_rate", options.learning_rate, positive);
  options.anneal = table.choice("schedule", "cosine", {"cosine", "constant"}) == "cosine";
  options.weight_decay = table.real("weight_decay", options.weight_decay, non_negative);
  options.validation = table.real("validation", options.validation, below_one);
  if (table.has("patience") || options.patience > 0) {
    options.patience = table.count("patience", options.patience, {0, 10'000'000});
  }
}

void read_autoencoder(Settings& table, Options& options) {
  options.beta = table.real("beta", options.beta, non_negative);
  options.loss = read_enum<Reconstruction>(table, "loss", {"mse", "ssmd", "w1", "w1-mean"});
  if (options.uses_transport()) {
    options.mass_weight = table.real("mass_weight", options.mass_weight, positive);
    options.w1_tolerance =
        table.real("w1_tolerance", options.w1_tolerance, {.min = 1e-7, .max = 0.5});
  }
  if (options.kind == Kind::cvae) {
    options.residual_weight = table.real("residual_weight", 0, non_negative);
    return;
  }
  options.sample_prior = table.choice("draw", "posterior", {"posterior", "prior"}) == "prior";
  if (options.kind == Kind::wae_gan || options.kind == Kind::wae_mmd) {
    options.noise = table.real("noise", options.noise, non_negative);
  }
}

void read_constraint(Settings& table, Options& options) {
  options.constraint =
      read_enum<Constraint>(table, "constraint", {"gradient-penalty", "clipping", "c-transform"});
  if (options.constraint == Constraint::gradient_penalty) {
    options.strength = table.real("penalty", options.strength, positive);
  } else if (options.constraint == Constraint::clipping) {
    options.strength = table.real("clip", 0.05, positive);
  }
}

}  // namespace

std::size_t Options::components(std::size_t outputs) const {
  constexpr std::size_t few_nodes = 1024;
  if (sigmoid || kind == Kind::conv_vae) return 0;
  return rank.value_or(kind == Kind::beta_vae && outputs <= few_nodes ? 0 : 256);
}

void Options::require_range(double lowest, double highest) const {
  constexpr double rounding = 1e-6;
  if (!sigmoid || (lowest >= -rounding && highest <= 1 + rounding)) return;
  throw input_error(R"(`output = "sigmoid"` needs solutions within [0, 1], but they reach {:.4g})",
                    highest > 1 + rounding ? highest : lowest);
}

Options default_options(Kind kind) {
  switch (kind) {
    case Kind::conv_vae:
      return {.kind = kind, .hidden{8, 16}, .training{.epochs = 100, .patience = 50}};
    case Kind::cvae:
      return {
          .kind = kind,
          .hidden{64, 64},
          .latent = 2,
          .beta = 0.1,
          .rank = 32,
          .training{.epochs = 1000, .learning_rate = 1e-2, .weight_decay = 1e-6, .validation = 0}};
    case Kind::wae_gan:
      return {.kind = kind, .beta = 0.01, .noise = 0.1, .training{.patience = 100}};
    case Kind::wae_mmd:
      return {.kind = kind, .beta = 0.1, .noise = 0.1, .training{.patience = 100}};
    case Kind::gan:
      return {.kind = kind,
              .noise = 0.15,
              .critic_steps = 2,
              .training{.epochs = 400, .batch = 64, .learning_rate = 5e-4}};
    case Kind::wgan:
      return {.kind = kind,
              .critic_steps = 3,
              .training{.epochs = 300, .batch = 64, .learning_rate = 1e-3}};
    default:
      return {};
  }
}

Options read_options(Kind kind, Settings& table) {
  Options options = default_options(kind);
  options.hidden = table.counts("hidden", options.hidden, {1, 65'536});
  options.latent = table.count("latent", options.latent, {1, 65'536});
  options.dropout = table.real("dropout", options.dropout, below_one);
  if (options.is_adversarial()) {
    options.critic_steps = table.count("critic_steps", options.critic_steps, {1, 1000});
    options.noise = table.real("noise", options.noise, non_negative);
    if (kind == Kind::wgan) read_constraint(table, options);
  } else {
    read_autoencoder(table, options);
  }
  if (kind != Kind::cvae) {
    options.sigmoid = table.choice("output", "linear", {"linear", "sigmoid"}) == "sigmoid";
  }
  if (kind != Kind::conv_vae && (table.has("rank") || options.rank)) {
    options.rank = table.count("rank", options.rank, {kind == Kind::cvae ? 1U : 0U, 2048});
    if (options.sigmoid && options.rank > 0U)
      table.refuse("rank", "must be 0 for a sigmoid output");
  }
  read_training(table, options.training);
  return options;
}

}  // namespace ensgen::neural
