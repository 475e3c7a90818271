#pragma once

#include <cstddef>
#include <optional>

#include "neural/beta_vae.hpp"
#include "neural/field_loss.hpp"
#include "neural/layers.hpp"
#include "neural/parameters.hpp"
#include "neural/scaling.hpp"
#include "neural/training.hpp"

namespace ensgen::neural {

/// A variational autoencoder with the loss: reconstruction + β KL(q(z|u) ‖ N(0, I)).
class BetaVaeModel final : public Model {
 public:
  /// With `conditions`, that many parameters follow each solution and each latent point. The
  /// activations are then smooth, as a solution is in its parameters.
  BetaVaeModel(const BetaVaeOptions& options, std::size_t outputs, Seed seed, at::Device device,
               std::size_t conditions = 0);

  /// Call it before training. It gives the model the W1 loss between its scaled solutions, if the
  /// options ask for one.
  void prepare_loss(const Dataset& data, const Scaling& scaling);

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

  /// Leaves its gradient in `error_`.
  Tensor reconstruction_loss(const Tensor& decoded, const Tensor& target);

  BetaVaeOptions options_;
  std::int64_t conditions_;
  Parameters parameters_;
  Network encoder_;
  Network decoder_;
  Adam adam_;
  Buffer error_;
  std::optional<FieldLoss> field_loss_;
};

/// Rough times, from operation counts.
double training_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs);
double decoding_seconds(const BetaVaeOptions& options, std::size_t samples, std::size_t outputs);

}  // namespace ensgen::neural
