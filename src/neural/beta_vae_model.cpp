#include "neural/beta_vae_model.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/sub.h>

#include <utility>

#include "core/error.hpp"

namespace ensgen::neural {
namespace {

Activation activation_for(std::size_t conditions) { return conditions > 0 ? silu : relu; }

Network make_decoder(Parameters& parameters, const BetaVaeOptions& options, std::size_t outputs,
                     std::size_t conditions) {
  Network decoder = perceptron(parameters, "decoder", options.latent + conditions,
                               {options.hidden.rbegin(), options.hidden.rend()}, outputs,
                               options.dropout, activation_for(conditions));
  if (options.sigmoid) decoder.add(sigmoid());
  return decoder;
}

double decoder_weights(const BetaVaeOptions& options, std::size_t outputs) {
  std::size_t weights = 0;
  std::size_t width = outputs;
  for (const std::size_t next : options.hidden) weights += std::exchange(width, next) * next;
  return static_cast<double>(weights + width * options.latent);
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
                           at::Device device, std::size_t conditions)
    : options_(options),
      conditions_(narrow<std::int64_t>(conditions)),
      encoder_(perceptron(parameters_, "encoder", outputs + conditions, options.hidden,
                          2 * options.latent, options.dropout, activation_for(conditions))),
      decoder_(make_decoder(parameters_, options, outputs, conditions)),
      adam_(parameters_.allocate(seed, device), options.training.weight_decay) {}

void BetaVaeModel::prepare_loss(const Dataset& data, const Scaling& scaling) {
  if (!options_.uses_transport()) return;
  field_loss_.emplace(
      scaling.for_network(data.transport_loss(options_.mass_weight, options_.w1_tolerance)),
      options_.loss == Reconstruction::w1_of_means);
}

Tensor BetaVaeModel::reconstruction_loss(const Tensor& decoded, const Tensor& target) {
  Tensor& error = error_.like(decoded);
  if (field_loss_) {
    Tensor loss = field_loss_->forward(decoded, target);
    error.copy_(field_loss_->backward(1));
    return loss;
  }
  at::sub_out(error, decoded, target);
  return options_.loss == Reconstruction::ssmd ? ssmd(error) : mse(error);
}

Tensor BetaVaeModel::losses(const Tensor& batch, const Pass& pass) {
  const auto samples = static_cast<double>(batch.size(0));
  const std::vector<Tensor> code = encoder_.forward(batch, pass).chunk(2, 1);
  const Tensor& mean = code[0];
  const Tensor& log_variance = code[1];
  const Tensor variance = log_variance.exp();
  const Tensor noise = at::randn(mean.sizes(), pass.random, mean.options()).mul_(variance.sqrt());
  const std::int64_t outputs = batch.size(1) - conditions_;
  Tensor latent = mean + noise;
  if (conditions_ > 0) latent = at::cat({latent, batch.narrow(1, outputs, conditions_)}, 1);
  const Tensor decoded = decoder_.forward(latent, pass);

  const Tensor reconstruction = reconstruction_loss(decoded, batch.narrow(1, 0, outputs));
  const Tensor excess = variance - 1;
  const Tensor kl = (excess - log_variance).addcmul_(mean, mean).sum() / (2 * samples);

  if (pass.training) {
    const double weight = options_.beta / samples;
    const Tensor to_latent = decoder_.backward(error_.get(), true).narrow(1, 0, mean.size(1));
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

double decoding_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs) {
  return 1e-11 * static_cast<double>(samples) * decoder_weights(options, outputs);
}

double training_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs) {
  const std::size_t steps = (samples + options.training.batch - 1) / options.training.batch;
  // A step has a fixed cost and the optimiser's pass; a sample goes through two halves thrice.
  const double step = 1e-4 + 7e-10 * decoder_weights(options, outputs);
  const double epoch =
      static_cast<double>(steps) * step + 6 * decoding_seconds(options, samples, outputs);
  const std::size_t transports = options.loss == Reconstruction::w1 ? samples : 0;
  return (epoch + 4e-7 * static_cast<double>(transports * outputs)) *
         static_cast<double>(options.training.epochs);
}

}  // namespace ensgen::neural
