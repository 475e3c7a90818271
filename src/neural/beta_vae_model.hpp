#pragma once

#include <cstddef>

#include "neural/beta_vae.hpp"
#include "neural/layers.hpp"
#include "neural/parameters.hpp"
#include "neural/training.hpp"

namespace ensgen::neural {

/// A variational autoencoder with the loss: reconstruction + β KL(q(z|u) ‖ N(0, I)).
class BetaVaeModel final : public Model {
 public:
  /// With `conditions`, that many parameters follow each solution and each latent point. The
  /// activations are then smooth, as a solution is in its parameters.
  BetaVaeModel(const BetaVaeOptions& options, std::size_t outputs, Seed seed, at::Device device,
               std::size_t conditions = 0);

  std::vector<std::string> loss_names() const override { return {"total", "reconstruction", "kl"}; }
  Tensor step(const Tensor& batch, double rate, const at::Generator& random) override;
  Tensor evaluate(const Tensor& batch, const at::Generator& random) override;

  /// A row for each solution: the means of q(z|u), then the logarithms of its variances.
  Tensor encode(const Tensor& solutions) { return encoder_.forward(solutions, {}); }
  Tensor decode(const Tensor& latent) { return decoder_.forward(latent, {}); }

  Parameters& parameters() { return parameters_; }

 private:
  /// In training, this also sets every gradient.
  Tensor losses(const Tensor& batch, const Pass& pass);

  BetaVaeOptions options_;
  std::int64_t conditions_;
  Parameters parameters_;
  Network encoder_;
  Network decoder_;
  Adam adam_;
  Buffer error_;
};

/// Rough times, from operation counts.
double training_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs);
double decoding_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs);

}  // namespace ensgen::neural
