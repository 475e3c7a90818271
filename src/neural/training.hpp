#pragma once

#include <string>
#include <vector>

#include "core/record.hpp"
#include "core/tick.hpp"
#include "neural/tensor.hpp"
#include "neural/training_options.hpp"

namespace ensgen::neural {

/// What the training loop needs of a model. Losses stay on the device, as a vector in the order
/// of `loss_names`, so that a step never waits for it.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::vector<std::string> loss_names() const = 0;

  /// One optimiser step. Returns the losses before it.
  virtual Tensor step(const Tensor& batch, double rate, const at::Generator& random) = 0;

  virtual Tensor evaluate(const Tensor& batch, const at::Generator& random) = 0;
};

/// Trains on the rows of `data`, reshuffled each epoch, with the last rows held out. Returns each
/// loss by epoch, as "training/NAME" and "validation/NAME". It stops early if a loss is not finite.
Record train(Model& model, const Tensor& data, const TrainingOptions& options, Seed seed,
             const Tick& tick);

}  // namespace ensgen::neural
