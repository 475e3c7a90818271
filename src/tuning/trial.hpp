#pragma once

#include <string>
#include <vector>

#include "execution/context.hpp"

namespace ensgen::tuning {

/// Their mean is the loss. There is one for each held-out solution, or just the validation loss.
/// They are not finite if the training diverged.
struct LossTerms {
  std::vector<double> terms;
};

/// Trains a generator with other hyperparameters, on the solves outside one fold.
struct Trial {
  static constexpr const char* kind = "trial";

  std::string generator;
  std::vector<std::string> keys;
  std::vector<double> values;
  /// Stands for the generator's options and those values.
  std::uint64_t settings;
  sampling::Design design;

  execution::Shared<Solves> data;
  std::size_t size;
  std::size_t fold;
  std::size_t folds;
  bool by_validation_loss;

  std::string key() const;
  LossTerms run(execution::Context& context, const Tick& tick) const;
};

}  // namespace ensgen::tuning
