#pragma once

#include <optional>

#include "neural/field_loss.hpp"
#include "neural/model.hpp"

namespace ensgen::neural {

/// The loss between a batch and its reconstruction that an autoencoder's options choose.
class ReconstructionLoss {
 public:
  ReconstructionLoss(const Options& options, const Task& task);

  Tensor operator()(const Tensor& decoded, const Tensor& target);

  /// At the last `decoded`.
  const Tensor& gradient() { return gradient_.get(); }

  bool stays_on_device() const { return !transport_; }

 private:
  bool of_means_;
  std::optional<FieldLoss> transport_;
  Buffer gradient_;
};

}  // namespace ensgen::neural
