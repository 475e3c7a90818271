// The Wasserstein autoencoder, with the loss reconstruction + β D(codes, N(0, I)). D compares the
// batch of codes as a whole with the prior: by a critic, or by the maximum mean discrepancy.

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full_like.h>
#include <ATen/ops/stack.h>

#include <cmath>

#include "neural/critic.hpp"
#include "neural/reconstruction.hpp"

namespace ensgen::neural {
namespace {

/// MMD² with the kernel C / (C + |x - y|²), where C is the prior's mean squared distance.
Verdict discrepancy(const Tensor& codes, const Tensor& prior) {
  const std::int64_t count = codes.size(0);
  const auto c = 2 * to_real(codes.size(1));
  const Tensor both = at::cat({codes, prior});
  const Tensor signs = codes.new_full({2 * count, 1}, 1 / to_real(count));
  signs.narrow(0, count, count).neg_();
  const Tensor kernel = squared_distances(both, both).div_(c).add_(1).reciprocal_();
  const Tensor pulls =
      kernel.narrow(0, 0, count).square().mul_(signs.t()).mul_(4 / (c * to_real(count)));
  return {(kernel.mm(signs) * signs).sum(),
          pulls.mm(both) - pulls.sum(1, /*keepdim=*/true) * codes};
}

class Wae final : public Model {
 public:
  Wae(const Options& options, const Task& task)
      : options_(options),
        encoder_(make_encoder(parameters(), options, task, options.latent)),
        decoder_(make_decoder(parameters(), options, task)),
        adam_(parameters().allocate(task.seed, task.device), options.training.weight_decay),
        reconstruction_(options, task) {
    if (options.kind == Kind::wae_gan) critic_.emplace(options, task, options.latent);
  }

  std::vector<std::string> loss_names() const override {
    return {"total", "reconstruction", "divergence"};
  }

  Tensor step(const Tensor& batch, const Tensor& rate, const at::Generator& random) override {
    Tensor before = losses(batch, {.training = true, .random = random}, rate);
    adam_.step(rate);
    return before;
  }

  std::vector<const Adam*> optimisers() const override {
    if (critic_) return {&adam_, &critic_->optimiser()};
    return {&adam_};
  }

  Tensor evaluate(const Tensor& batch, const at::Generator& random) override {
    return losses(batch, {.random = random}, {});
  }

  Tensor encode(const Tensor& solutions) override {
    const Tensor codes = encoder_.forward(solutions, {});
    return at::cat({codes, at::full_like(codes, 2 * std::log(options_.noise))}, 1);
  }

  Tensor decode(const Tensor& latent) override { return decoder_.forward(latent, {}); }
  bool stays_on_device() const override { return reconstruction_.stays_on_device(); }

 private:
  Tensor losses(const Tensor& batch, const Pass& pass, const Tensor& rate) {
    const Tensor centres = encoder_.forward(batch, pass);
    const auto draw = [&] { return normal(centres.sizes(), pass.random, centres.device()); };
    const Tensor codes = centres.add(draw(), options_.noise);
    const Tensor prior = draw();
    if (critic_ && pass.training) critic_->discriminate(prior, codes, rate);
    const Verdict divergence = critic_ ? critic_->deception(codes) : discrepancy(codes, prior);
    const Tensor reconstruction = reconstruction_(decoder_.forward(codes, pass), batch);
    if (pass.training) {
      const Tensor to_codes = decoder_.backward(reconstruction_.gradient(), true);
      encoder_.backward(to_codes.add(divergence.gradient, options_.beta), false);
    }
    return at::stack(
        {reconstruction.add(divergence.loss, options_.beta), reconstruction, divergence.loss});
  }

  Options options_;
  Network encoder_;
  Network decoder_;
  Adam adam_;
  ReconstructionLoss reconstruction_;
  std::optional<Critic> critic_;
};

}  // namespace

std::unique_ptr<Model> make_wae(const Options& options, const Task& task) {
  return std::make_unique<Wae>(options, task);
}

}  // namespace ensgen::neural
