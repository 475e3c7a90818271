#include "neural/critic.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/stack.h>

#include "core/error.hpp"

namespace ensgen::neural {
namespace {

/// Adam's β₁ for adversarial training. Momentum is low because the opponent keeps changing.
constexpr double short_memory = 0.5;

}  // namespace

Critic::Critic(const Options& options, const Task& task, std::size_t inputs)
    : network_(perceptron(parameters_, "critic", inputs, options.hidden, 1, 0)),
      adam_(parameters_.allocate(task.seed, task.device), options.training.weight_decay,
            short_memory) {}

void Critic::descend(const Tensor& gradient, const Tensor& rate) {
  network_.backward(gradient, false);
  adam_.step(rate);
}

Tensor Critic::discriminate(const Tensor& real, const Tensor& fake, const Tensor& rate) {
  const std::int64_t count = real.size(0);
  const Tensor signs = real.new_ones({2 * count, 1});
  signs.narrow(0, 0, count).neg_();
  const Tensor wrong = scores(at::cat({real, fake})) * signs;
  descend(wrong.sigmoid().mul_(signs).div_(count), rate);
  return at::softplus(wrong).sum() / count;
}

Verdict Critic::deception(const Tensor& fake) {
  const Tensor doubt = -scores(fake);
  return {at::softplus(doubt).mean(), pull_back(doubt.sigmoid().div_(-fake.size(0)))};
}

Adversarial::Adversarial(const Options& options, const Task& task)
    : options_(options),
      decoder_(make_decoder(parameters(), options, task)),
      adam_(parameters().allocate(task.seed, task.device), options.training.weight_decay,
            short_memory),
      critic_(options, task, task.outputs) {}

Tensor Adversarial::generated(const Tensor& like, std::int64_t count, const Pass& pass) {
  return decoder_.forward(
      normal({count, narrow<std::int64_t>(options_.latent)}, pass.random, like.device()), pass);
}

Tensor Adversarial::step(const Tensor& batch, const Tensor& rate, const at::Generator& random) {
  const Pass pass{.training = true, .random = random};
  // Instance noise. Adding the same noise to real and fake points keeps the optimum. Without it,
  // the critic soon separates their low-dimensional supports perfectly, and the generator gets no
  // useful gradient.
  const auto blurred = [&](const Tensor& points) {
    if (options_.noise == 0) return points;
    return points.add(normal(points.sizes(), random, points.device()), options_.noise);
  };
  Tensor real;
  Tensor fake;
  Tensor critic_loss;
  for (std::size_t i = 0; i < options_.critic_steps; ++i) {
    real = blurred(batch);
    fake = blurred(generated(batch, batch.size(0), pass));
    critic_loss = train_critic(critic_, real, fake, rate, random);
  }
  const Verdict verdict = judge(critic_, real, fake);
  decoder_.backward(verdict.gradient, false);
  adam_.step(rate);
  return at::stack({verdict.loss, critic_loss});
}

Tensor Adversarial::evaluate(const Tensor& batch, const at::Generator& random) {
  const Tensor fake = generated(batch, 256, {.random = random});
  const auto apart = [](const Tensor& a, const Tensor& b) {
    return squared_distances(a, b).sqrt_().mean();
  };
  return (2 * apart(batch, fake) - apart(batch, batch) - apart(fake, fake)).view({1});
}

Tensor squared_distances(const Tensor& a, const Tensor& b) {
  const Tensor norms = a.square().sum(1, /*keepdim=*/true) + b.square().sum(1);
  return norms.addmm_(a, b.t(), 1, -2).clamp_min_(0);
}

}  // namespace ensgen::neural
