// Goodfellow's GAN: the critic is a classifier, and the generator maximises log P(real).

#include "neural/critic.hpp"

namespace ensgen::neural {
namespace {

class Gan final : public Adversarial {
 public:
  using Adversarial::Adversarial;

 protected:
  Tensor train_critic(Critic& critic, const Tensor& real, const Tensor& fake, const Tensor& rate,
                      const at::Generator& /*random*/) override {
    return critic.discriminate(real, fake, rate);
  }

  Verdict judge(Critic& critic, const Tensor& /*real*/, const Tensor& fake) override {
    return critic.deception(fake);
  }
};

}  // namespace

std::unique_ptr<Model> make_gan(const Options& options, const Task& task) {
  return std::make_unique<Gan>(options, task);
}

}  // namespace ensgen::neural
