#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "neural/parameters.hpp"
#include "neural/tensor.hpp"

namespace ensgen::neural {

/// How a batch goes through a network.
struct Pass {
  bool training = false;
  at::Generator random;  // needed for training only
};

/// A function with its own derivative. Without a graph to record, and with memory reused from step
/// to step, a step is the arithmetic alone. Layers run on the device of their parameters, and never
/// wait for it.
///
/// What a layer returns lives in the layer, until its next call.
class Layer {
 public:
  virtual ~Layer() = default;

  /// The input must stay unchanged until `backward`.
  virtual Tensor forward(const Tensor& input, const Pass& pass) = 0;

  /// Takes the gradient at the output of the last training `forward`, and sets the gradients of
  /// the layer's parameters. Returns the gradient at the input, if that is wanted.
  virtual Tensor backward(const Tensor& gradient, bool to_input) = 0;
};

/// input × weight + bias, with parameters "NAME/weight" (inputs × outputs) and "NAME/bias".
std::unique_ptr<Layer> linear(Parameters& parameters, const std::string& name, std::int64_t inputs,
                              std::int64_t outputs);
std::unique_ptr<Layer> relu();
std::unique_ptr<Layer> silu();
std::unique_ptr<Layer> sigmoid();
std::unique_ptr<Layer> dropout(double probability);

/// Layers in a row.
class Network final : public Layer {
 public:
  void add(std::unique_ptr<Layer> layer) { layers_.push_back(std::move(layer)); }

  Tensor forward(const Tensor& input, const Pass& pass) override;
  Tensor backward(const Tensor& gradient, bool to_input) override;

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
};

using Activation = std::unique_ptr<Layer> (*)();

/// Linear layers "NAME/1", "NAME/2", ... with an activation after each hidden one, and dropout
/// after the first.
Network perceptron(Parameters& parameters, const std::string& name, std::size_t inputs,
                   const std::vector<std::size_t>& hidden, std::size_t outputs,
                   double dropout_probability, Activation activation = relu);

}  // namespace ensgen::neural
