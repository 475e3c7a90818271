#pragma once

#include "neural/model.hpp"

namespace ensgen::neural {

/// A loss, and its gradient at some points.
struct Verdict {
  Tensor loss;
  Tensor gradient;
};

/// A network with one output and an optimiser of its own, which learns to score real points high.
class Critic {
 public:
  Critic(const Options& options, const Task& task, std::size_t inputs);

  /// A column.
  Tensor scores(const Tensor& points) { return network_.forward(points, {}); }

  /// From a gradient at the last scores: that at their points.
  Tensor pull_back(const Tensor& gradient) { return network_.backward(gradient, true); }

  /// One step against a gradient at the last scores.
  void descend(const Tensor& gradient, const Tensor& rate);

  const Adam& optimiser() const { return adam_; }

  void clip(double bound) { parameters_.flat().value.clamp_(-bound, bound); }

  /// One step of logistic regression, real against fake. Returns the loss before it.
  Tensor discriminate(const Tensor& real, const Tensor& fake, const Tensor& rate);

  /// The mean of -log P(real) over fake points, which does not saturate while they are poor.
  Verdict deception(const Tensor& fake);

 private:
  Parameters parameters_;
  Network network_;
  Adam adam_;
};

/// A generator network that plays against a critic.
class Adversarial : public Model {
 public:
  Adversarial(const Options& options, const Task& task);

  std::vector<std::string> loss_names() const final { return {"generator", "critic"}; }
  std::vector<std::string> validation_names() const final { return {"total"}; }

  Tensor step(const Tensor& batch, const Tensor& rate, const at::Generator& random) final;

  std::vector<const Adam*> optimisers() const final { return {&adam_, &critic_.optimiser()}; }

  /// The energy distance from generated samples, since neither player's loss measures progress.
  Tensor evaluate(const Tensor& batch, const at::Generator& random) final;

  Tensor decode(const Tensor& latent) final { return decoder_.forward(latent, {}); }

 protected:
  const Options& options() const { return options_; }

  /// One step of the critic. Returns its loss.
  virtual Tensor train_critic(Critic& critic, const Tensor& real, const Tensor& fake,
                              const Tensor& rate, const at::Generator& random) = 0;

  /// The generator's loss, and its gradient at the fake points.
  virtual Verdict judge(Critic& critic, const Tensor& real, const Tensor& fake) = 0;

 private:
  Tensor generated(const Tensor& like, std::int64_t count, const Pass& pass);

  Options options_;
  Network decoder_;
  Adam adam_;
  Critic critic_;
};

/// Between each row of `a` and each of `b`.
Tensor squared_distances(const Tensor& a, const Tensor& b);

}  // namespace ensgen::neural
