#include "neural/layers.hpp"

#include <ATen/ops/clamp_min.h>
#include <ATen/ops/sigmoid.h>
#include <ATen/ops/sigmoid_backward.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/silu_backward.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/threshold_backward.h>

#include "core/format.hpp"
#include "neural/product.hpp"

namespace ensgen::neural {
namespace {

class Linear final : public Layer {
 public:
  Linear(Parameter& weight, Parameter& bias) : weight_(&weight), bias_(&bias) {}

  Tensor forward(const Tensor& input, const Pass& /*pass*/) override {
    input_ = input;
    Tensor& output = output_.shaped({input.size(0), weight_->value.size(1)}, input);
    multiply(output, input, weight_->value);
    return output.add_(bias_->value);
  }

  Tensor backward(const Tensor& gradient, bool to_input) override {
    multiply(weight_->gradient, input_.t(), gradient);
    at::sum_out(bias_->gradient, gradient, 0, /*keepdim=*/true);
    if (!to_input) return {};
    multiply(input_gradient_.like(input_), gradient, weight_->value.t());
    return input_gradient_.get();
  }

 private:
  Parameter* weight_;
  Parameter* bias_;
  Tensor input_;
  Buffer output_;
  Buffer input_gradient_;
};

class Relu final : public Layer {
 public:
  Tensor forward(const Tensor& input, const Pass& /*pass*/) override {
    return at::clamp_min_out(output_.like(input), input, 0);
  }
  Tensor backward(const Tensor& gradient, bool /*to_input*/) override {
    return at::threshold_backward_out(input_gradient_.like(gradient), gradient, output_.get(), 0);
  }

 private:
  Buffer output_;
  Buffer input_gradient_;
};

class Silu final : public Layer {
 public:
  Tensor forward(const Tensor& input, const Pass& /*pass*/) override {
    input_ = input;
    return at::silu_out(output_.like(input), input);
  }
  Tensor backward(const Tensor& gradient, bool /*to_input*/) override {
    return at::silu_backward_out(input_gradient_.like(gradient), gradient, input_);
  }

 private:
  Tensor input_;
  Buffer output_;
  Buffer input_gradient_;
};

class Sigmoid final : public Layer {
 public:
  Tensor forward(const Tensor& input, const Pass& /*pass*/) override {
    return at::sigmoid_out(output_.like(input), input);
  }
  Tensor backward(const Tensor& gradient, bool /*to_input*/) override {
    return at::sigmoid_backward_out(input_gradient_.like(gradient), gradient, output_.get());
  }

 private:
  Buffer output_;
  Buffer input_gradient_;
};

class Dropout final : public Layer {
 public:
  explicit Dropout(double probability) : probability_(probability) {}

  Tensor forward(const Tensor& input, const Pass& pass) override {
    if (!pass.training) return input;
    noise_.like(input).uniform_(0, 1, pass.random);  // Much cheaper than `bernoulli_`.
    return thinned(output_, input);
  }
  Tensor backward(const Tensor& gradient, bool /*to_input*/) override {
    return thinned(input_gradient_, gradient);
  }

 private:
  /// Keeps the values whose noise exceeds the probability, scaled to keep their expectation.
  Tensor thinned(Buffer& result, const Tensor& values) {
    return at::threshold_backward_out(result.like(values), values, noise_.get(), probability_)
        .mul_(1 / (1 - probability_));
  }

  double probability_;
  Buffer noise_;
  Buffer output_;
  Buffer input_gradient_;
};

}  // namespace

std::unique_ptr<Layer> linear(Parameters& parameters, const std::string& name, std::int64_t inputs,
                              std::int64_t outputs) {
  Parameter& weight = parameters.declare(name + "/weight", inputs, outputs, inputs);
  Parameter& bias = parameters.declare(name + "/bias", 1, outputs, inputs);
  return std::make_unique<Linear>(weight, bias);
}

std::unique_ptr<Layer> relu() { return std::make_unique<Relu>(); }
std::unique_ptr<Layer> silu() { return std::make_unique<Silu>(); }
std::unique_ptr<Layer> sigmoid() { return std::make_unique<Sigmoid>(); }
std::unique_ptr<Layer> dropout(double probability) {
  return std::make_unique<Dropout>(probability);
}

Tensor Network::forward(const Tensor& input, const Pass& pass) {
  Tensor values = input;
  for (const auto& layer : layers_) values = layer->forward(values, pass);
  return values;
}

Tensor Network::backward(const Tensor& gradient, bool to_input) {
  Tensor values = gradient;
  for (std::size_t i = layers_.size(); i-- > 0;) {
    values = layers_[i]->backward(values, to_input || i > 0);
  }
  return values;
}

Network perceptron(Parameters& parameters, const std::string& name, std::size_t inputs,
                   const std::vector<std::size_t>& hidden, std::size_t outputs,
                   double dropout_probability, Activation activation) {
  Network network;
  std::size_t width = inputs;
  for (std::size_t i = 0; i <= hidden.size(); ++i) {
    const bool last = i == hidden.size();
    const std::size_t next = last ? outputs : hidden[i];
    network.add(linear(parameters, formatted("{}/{}", name, i + 1), narrow<std::int64_t>(width),
                       narrow<std::int64_t>(next)));
    if (!last) network.add(activation());
    if (!last && i == 0 && dropout_probability > 0) network.add(dropout(dropout_probability));
    width = next;
  }
  return network;
}

}  // namespace ensgen::neural
