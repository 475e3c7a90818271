#pragma once

#include "core/generator.hpp"
#include "neural/tensor.hpp"

namespace ensgen::neural {

/// A Loss as a differentiable function of a batch: its mean over the samples, or its value for the
/// batch's means. It is computed on the CPU, so on another device each step waits for it.
class FieldLoss {
 public:
  FieldLoss(Loss loss, bool of_means) : loss_(std::move(loss)), of_means_(of_means) {}

  Tensor forward(const Tensor& predicted, const Tensor& target);

  /// The gradient at `predicted`, given that at the last result.
  Tensor backward(double upstream) const;

 private:
  Loss loss_;
  bool of_means_;
  Tensor gradient_;  // of each sample's loss, or of that of the means
  std::int64_t samples_ = 0;
};

}  // namespace ensgen::neural
