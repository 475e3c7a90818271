#include "neural/beta_vae_model.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/sub.h>

namespace ensgen::neural {
namespace {

Network make_decoder(Parameters& parameters, const BetaVaeOptions& options, std::size_t outputs) {
  Network decoder =
      perceptron(parameters, "decoder", options.latent,
                 {options.hidden.rbegin(), options.hidden.rend()}, outputs, options.dropout);
  if (options.sigmoid) decoder.add(sigmoid());
  return decoder;
}

/// The mean squared error over samples and nodes. Turns `error` into its gradient.
Tensor mse(Tensor& error) {
  const auto count = static_cast<double>(error.numel());
  const Tensor loss = error.view(-1).dot(error.view(-1)) / count;
  error.mul_(2 / count);
  return loss;
}

/// The sum over nodes of the squared batch mean of the error. Turns `error` into its gradient.
Tensor ssmd(Tensor& error) {
  const Tensor mean = error.mean(0);
  error.copy_(mean * (2 / static_cast<double>(error.size(0))));
  return mean.dot(mean);
}

}  // namespace

BetaVaeModel::BetaVaeModel(const BetaVaeOptions& options, std::size_t outputs, Seed seed,
                           at::Device device)
    : options_(options),
      encoder_(perceptron(parameters_, "encoder", outputs, options.hidden, 2 * options.latent,
                          options.dropout)),
      decoder_(make_decoder(parameters_, options, outputs)),
      adam_(parameters_.allocate(seed, device), options.training.weight_decay) {}

Tensor BetaVaeModel::losses(const Tensor& batch, const Pass& pass) {
  const auto samples = static_cast<double>(batch.size(0));
  const std::vector<Tensor> code = encoder_.forward(batch, pass).chunk(2, 1);
  const Tensor& mean = code[0];
  const Tensor& log_variance = code[1];
  const Tensor variance = log_variance.exp();
  const Tensor noise = at::randn(mean.sizes(), pass.random, mean.options()).mul_(variance.sqrt());
  const Tensor decoded = decoder_.forward(mean + noise, pass);

  Tensor& error = at::sub_out(error_.like(batch), decoded, batch);
  const Tensor reconstruction = options_.ssmd ? ssmd(error) : mse(error);
  const Tensor excess = variance - 1;
  const Tensor kl = (excess - log_variance).addcmul_(mean, mean).sum() / (2 * samples);

  if (pass.training) {
    const double weight = options_.beta / samples;
    const Tensor to_latent = decoder_.backward(error, true);
    const Tensor to_mean = to_latent.add(mean, weight);
    const Tensor to_log_variance = (to_latent * noise).add_(excess, weight).mul_(0.5);
    encoder_.backward(at::cat({to_mean, to_log_variance}, 1), false);
  }
  return at::stack({reconstruction.add(kl, options_.beta), reconstruction, kl});
}

Tensor BetaVaeModel::step(const Tensor& batch, double rate, const at::Generator& random) {
  Tensor before = losses(batch, {.training = true, .random = random});
  adam_.step(rate);
  return before;
}

Tensor BetaVaeModel::evaluate(const Tensor& batch, const at::Generator& random) {
  return losses(batch, {.random = random});
}

}  // namespace ensgen::neural
