#pragma once

#include <cstddef>

#include "core/settings.hpp"

namespace ensgen::neural {

/// The keys that every neural model has. This header is free of LibTorch, so that checking a case
/// does not load it.
struct TrainingOptions {
  std::size_t epochs = 200;
  std::size_t batch = 32;
  double learning_rate = 2e-3;
  /// Whether the rate falls to zero along a cosine.
  bool anneal = true;
  double weight_decay = 1e-5;
  /// The share of the samples held out, to watch the loss on unseen data.
  double validation = 0.1;
};

/// `options` has the defaults.
inline TrainingOptions read_training_options(Settings& table, TrainingOptions options) {
  options.epochs = table.count("epochs", options.epochs, {1, 10'000'000});
  options.batch = table.count("batch", options.batch, {1, 1'000'000});
  options.learning_rate = table.real("learning_rate", options.learning_rate, positive);
  options.anneal = table.choice("schedule", "cosine", {"cosine", "constant"}) == "cosine";
  options.weight_decay = table.real("weight_decay", options.weight_decay, non_negative);
  options.validation = table.real("validation", options.validation, below_one);
  return options;
}

}  // namespace ensgen::neural
