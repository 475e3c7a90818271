// A variational autoencoder, plain, convolutional or conditional, with the loss
// reconstruction + β KL(q(z|u) ‖ N(0, I)).

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include "core/error.hpp"
#include "neural/reconstruction.hpp"

namespace ensgen::neural {
namespace {

class Vae final : public Model {
 public:
  Vae(const Options& options, const Task& task)
      : options_(options),
        conditions_(narrow<std::int64_t>(task.conditions)),
        encoder_(make_encoder(parameters(), options, task, 2 * options.latent)),
        decoder_(make_decoder(parameters(), options, task)),
        adam_(parameters().allocate(task.seed, task.device), options.training.weight_decay),
        reconstruction_(options, task),
        residual_(task.unsolved.residual, false) {
    if (task.unsolved.residual) unsolved_ = to_tensor(task.unsolved.parameters, task.device);
  }

  std::vector<std::string> loss_names() const override { return {"total", "reconstruction", "kl"}; }

  Tensor step(const Tensor& batch, const Tensor& rate, const at::Generator& random) override {
    const Pass pass{.training = true, .random = random};
    const Tensor from_residual = unsolved_.defined() ? residual_gradient(pass) : Tensor();
    Tensor before = losses(batch, pass);
    if (from_residual.defined()) parameters().flat().gradient.add_(from_residual);
    adam_.step(rate);
    return before;
  }

  std::vector<const Adam*> optimisers() const override { return {&adam_}; }

  Tensor evaluate(const Tensor& batch, const at::Generator& random) override {
    return losses(batch, {.random = random});
  }

  Tensor encode(const Tensor& solutions) override { return encoder_.forward(solutions, {}); }
  Tensor decode(const Tensor& latent) override { return decoder_.forward(latent, {}); }

  bool stays_on_device() const override {
    return reconstruction_.stays_on_device() && !unsolved_.defined();
  }

 private:
  /// In training, this also sets every gradient.
  Tensor losses(const Tensor& batch, const Pass& pass) {
    const auto samples = to_real(batch.size(0));
    const std::vector<Tensor> code = encoder_.forward(batch, pass).chunk(2, 1);
    const Tensor& mean = code[0];
    const Tensor& log_variance = code[1];
    const Tensor variance = log_variance.exp();
    const Tensor noise = normal(mean.sizes(), pass.random, mean.device()).mul_(variance.sqrt());
    const std::int64_t outputs = batch.size(1) - conditions_;
    Tensor latent = mean + noise;
    if (conditions_ > 0) latent = at::cat({latent, batch.narrow(1, outputs, conditions_)}, 1);

    const Tensor reconstruction =
        reconstruction_(decoder_.forward(latent, pass), batch.narrow(1, 0, outputs));
    const Tensor excess = variance - 1;
    const Tensor kl = (excess - log_variance).addcmul_(mean, mean).sum() / (2 * samples);

    if (pass.training) {
      const double weight = options_.beta / samples;
      const Tensor to_latent =
          decoder_.backward(reconstruction_.gradient(), true).narrow(1, 0, mean.size(1));
      const Tensor to_mean = to_latent.add(mean, weight);
      const Tensor to_log_variance = (to_latent * noise).add_(excess, weight).mul_(0.5);
      encoder_.backward(at::cat({to_mean, to_log_variance}, 1), false);
    }
    return at::stack({reconstruction.add(kl, options_.beta), reconstruction, kl});
  }

  /// That of the weighted PDE residual of predictions, for a batch of parameters never solved.
  Tensor residual_gradient(const Pass& pass) {
    const auto count = narrow<std::int64_t>(options_.training.batch);
    const Tensor rows = indices(unsolved_.size(0), count, pass.random, unsolved_.device());
    const Tensor centre = unsolved_.new_zeros({count, narrow<std::int64_t>(options_.latent)});
    const Tensor latent = at::cat({centre, unsolved_.index_select(0, rows)}, 1);
    residual_.forward(decoder_.forward(latent, pass), rows.view({-1, 1}));
    parameters().flat().gradient.zero_();
    decoder_.backward(residual_.backward(options_.residual_weight), false);
    return parameters().flat().gradient.clone();
  }

  Options options_;
  std::int64_t conditions_;
  Network encoder_;
  Network decoder_;
  Adam adam_;
  ReconstructionLoss reconstruction_;
  FieldLoss residual_;
  Tensor unsolved_;
};

}  // namespace

std::unique_ptr<Model> make_vae(const Options& options, const Task& task) {
  return std::make_unique<Vae>(options, task);
}

}  // namespace ensgen::neural
