#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/generator.hpp"
#include "neural/layers.hpp"
#include "neural/options.hpp"
#include "neural/parameters.hpp"

namespace ensgen::neural {

/// What a model is built for.
struct Task {
  std::size_t outputs = 0;
  /// The parameters that follow each solution in a batch, and each latent point.
  std::size_t conditions = 0;
  std::size_t side = 0;
  Seed seed{0};
  at::Device device = at::kCPU;
  // For the options that ask for them. Both take what the network puts out.
  Loss transport;
  Unsolved unsolved;
};

/// Networks and their loss. Losses stay on the device, as a vector in the order of their names, so
/// that a step never waits for it.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::vector<std::string> loss_names() const = 0;
  virtual std::vector<std::string> validation_names() const { return loss_names(); }

  /// One step of each optimiser. Returns the losses before it.
  virtual Tensor step(const Tensor& batch, const Tensor& rate, const at::Generator& random) = 0;

  /// Their states are all that one step leaves to the next.
  virtual std::vector<const Adam*> optimisers() const = 0;

  /// The first is the one that early stopping watches.
  virtual Tensor evaluate(const Tensor& batch, const at::Generator& random) = 0;

  /// A row for each solution: the means of its code, then the logarithms of their variances.
  /// Undefined for a model without an encoder.
  virtual Tensor encode(const Tensor& /*solutions*/) { return {}; }

  virtual Tensor decode(const Tensor& latent) = 0;

  /// Whether a step runs on the device alone, so that it can be recorded and replayed.
  virtual bool stays_on_device() const { return true; }

  /// All that encoding and decoding use. A critic has its own.
  Parameters& parameters() { return parameters_; }

 private:
  Parameters parameters_;
};

// Each is in a file of its name.
std::unique_ptr<Model> make_vae(const Options& options, const Task& task);
std::unique_ptr<Model> make_wae(const Options& options, const Task& task);
std::unique_ptr<Model> make_gan(const Options& options, const Task& task);
std::unique_ptr<Model> make_wgan(const Options& options, const Task& task);

std::unique_ptr<Model> make_model(const Options& options, const Task& task);

/// From a solution and its conditions to `codes` numbers.
Network make_encoder(Parameters& parameters, const Options& options, const Task& task,
                     std::size_t codes);

/// From a latent point and its conditions to a solution.
Network make_decoder(Parameters& parameters, const Options& options, const Task& task);

}  // namespace ensgen::neural
