#include "neural/model.hpp"

#include "neural/convolution.hpp"

namespace ensgen::neural {
namespace {

/// A solution is smooth in its parameters.
Activation activation_for(const Task& task) { return task.conditions > 0 ? silu : relu; }

}  // namespace

std::unique_ptr<Model> make_model(const Options& options, const Task& task) {
  if (options.kind == Kind::gan) return make_gan(options, task);
  if (options.kind == Kind::wgan) return make_wgan(options, task);
  const bool wasserstein = options.kind == Kind::wae_gan || options.kind == Kind::wae_mmd;
  return wasserstein ? make_wae(options, task) : make_vae(options, task);
}

Network make_encoder(Parameters& parameters, const Options& options, const Task& task,
                     std::size_t codes) {
  if (options.kind == Kind::conv_vae) {
    return convolutional_encoder(parameters, options, task, codes);
  }
  return perceptron(parameters, "encoder", task.outputs + task.conditions, options.hidden, codes,
                    options.dropout, activation_for(task));
}

Network make_decoder(Parameters& parameters, const Options& options, const Task& task) {
  Network decoder = options.kind == Kind::conv_vae
                        ? convolutional_decoder(parameters, options, task)
                        : perceptron(parameters, "decoder", options.latent + task.conditions,
                                     {options.hidden.rbegin(), options.hidden.rend()}, task.outputs,
                                     options.dropout, activation_for(task));
  if (options.sigmoid) decoder.add(sigmoid());
  return decoder;
}

}  // namespace ensgen::neural
