#include "neural/reconstruction.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/sub.h>

namespace ensgen::neural {
namespace {

/// The mean squared error over samples and nodes. Turns `error` into its gradient.
Tensor mse(Tensor& error) {
  const auto count = to_real(error.numel());
  const Tensor loss = error.view(-1).dot(error.view(-1)) / count;
  error.mul_(2 / count);
  return loss;
}

/// The sum over nodes of the squared batch mean of the error. Turns `error` into its gradient.
Tensor ssmd(Tensor& error) {
  const Tensor mean = error.mean(0);
  error.copy_(mean * (2 / to_real(error.size(0))));
  return mean.dot(mean);
}

}  // namespace

ReconstructionLoss::ReconstructionLoss(const Options& options, const Task& task)
    : of_means_(options.loss == Reconstruction::ssmd ||
                options.loss == Reconstruction::w1_of_means) {
  if (options.uses_transport()) transport_.emplace(task.transport, of_means_);
}

Tensor ReconstructionLoss::operator()(const Tensor& decoded, const Tensor& target) {
  Tensor& error = gradient_.like(decoded);
  if (transport_) {
    Tensor loss = transport_->forward(decoded, target);
    error.copy_(transport_->backward(1));
    return loss;
  }
  at::sub_out(error, decoded, target);
  return of_means_ ? ssmd(error) : mse(error);
}

}  // namespace ensgen::neural
