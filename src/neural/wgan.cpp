// The Wasserstein GAN: the critic f maximises E f(real) - E f(fake) with its slope within 1, and
// the generator minimises that.

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/ones_like.h>

#include "neural/critic.hpp"

namespace ensgen::neural {
namespace {

class Wgan final : public Adversarial {
 public:
  using Adversarial::Adversarial;

 protected:
  Tensor train_critic(Critic& critic, const Tensor& real, const Tensor& fake, const Tensor& rate,
                      const at::Generator& random) override {
    if (options().constraint == Constraint::c_transform)
      return transformed(critic, real, fake, rate);
    const std::int64_t count = real.size(0);
    const Tensor share = real.new_full({count, 1}, 1 / to_real(count));
    if (options().constraint == Constraint::clipping) {
      const Tensor weights = at::cat({-share, share});
      Tensor loss = (critic.scores(at::cat({real, fake})) * weights).sum();
      critic.descend(weights, rate);
      critic.clip(options().strength);
      return loss;
    }

    // The penalty is on slopes above 1, between real and fake points. The slope is the derivative
    // along the steepest direction, so a central difference along it gives the weights' gradient
    // with no second backward pass. It is exact unless it straddles a kink.
    constexpr double reach = 1e-2;
    const Tensor between = real.lerp(fake, uniform({count, 1}, random, real.device()));
    const Tensor steepest = critic.pull_back(at::ones_like(critic.scores(between)));
    const Tensor slope = steepest.square().sum(1, /*keepdim=*/true).sqrt_();
    const Tensor shift = steepest * (reach / slope.clamp_min(1e-6));
    const Tensor excess = (slope - 1).clamp_min_(0);
    const Tensor pull = excess * share * (options().strength / reach);
    const std::vector<Tensor> scores =
        critic.scores(at::cat({real, fake, between + shift, between - shift})).chunk(4);
    Tensor loss = (scores[1] - scores[0] + options().strength * excess.square()).mean();
    critic.descend(at::cat({-share, share, pull, -pull}), rate);
    return loss;
  }

  Verdict judge(Critic& critic, const Tensor& real, const Tensor& fake) override {
    const std::int64_t count = fake.size(0);
    if (options().constraint != Constraint::c_transform) {
      const Tensor scores = critic.scores(fake);
      return {-scores.mean(), critic.pull_back(at::ones_like(scores).div_(-count))};
    }
    const auto [values, nearest] = c_transform(critic.scores(real), real, fake);
    const Tensor away = fake - real.index_select(0, nearest);
    const Tensor lengths = away.square().sum(1, /*keepdim=*/true).sqrt_().clamp_min_(1e-6);
    return {values.mean(), away / (lengths * count)};
  }

 private:
  /// For each fake point y, the least |x - y| - f(x) over the real points, and the x that gives it.
  static std::tuple<Tensor, Tensor> c_transform(const Tensor& scores, const Tensor& real,
                                                const Tensor& fake) {
    return squared_distances(real, fake).sqrt_().sub_(scores).min(0);
  }

  /// E f(real) + E fᶜ(fake) needs no constraint.
  static Tensor transformed(Critic& critic, const Tensor& real, const Tensor& fake,
                            const Tensor& rate) {
    const std::int64_t count = real.size(0);
    const Tensor scores = critic.scores(real);
    const auto [values, nearest] = c_transform(scores, real, fake);
    Tensor loss = -(scores.mean() + values.mean());
    const Tensor ones = at::ones_like(scores);
    critic.descend(ones.neg().index_add_(0, nearest, ones).div_(count), rate);
    return loss;
  }
};

}  // namespace

std::unique_ptr<Model> make_wgan(const Options& options, const Task& task) {
  return std::make_unique<Wgan>(options, task);
}

}  // namespace ensgen::neural
