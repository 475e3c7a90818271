#include "neural/convolution.hpp"

#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>

#include "core/format.hpp"

namespace ensgen::neural {
namespace {

using Sizes = std::vector<std::int64_t>;

constexpr std::int64_t filter_side = 5;
constexpr std::size_t perceptron_width = 64;

struct Grid {
  std::int64_t channels;
  std::int64_t side;
  std::size_t dimension;

  /// (first, channels, side, side, ...)
  Sizes sizes(std::int64_t first) const {
    Sizes all{first, channels};
    all.resize(2 + dimension, side);
    return all;
  }
  std::int64_t count() const { return c10::multiply_integers(sizes(1)); }
};

/// From a fine grid to one of half its side, or back. Rows stay flat outside the layer.
class Convolution final : public Layer {
 public:
  Convolution(Parameters& parameters, const std::string& name, Grid fine, Grid coarse, bool refines)
      : in_(refines ? coarse : fine),
        out_(refines ? fine : coarse),
        refines_(refines),
        filter_{fine.channels, filter_side, fine.dimension},
        filters_(coarse.channels),
        stride_(fine.dimension, 2),
        padding_(fine.dimension, filter_side / 2),
        dilation_(fine.dimension, 1),
        extra_(fine.dimension, refines ? 1 - fine.side % 2 : 0),
        weight_(&parameters.declare(name + "/weight", filters_, filter_.count(), fan_in())),
        bias_(&parameters.declare(name + "/bias", 1, out_.channels, fan_in())) {}

  Tensor forward(const Tensor& input, const Pass& /*pass*/) override {
    input_ = input.reshape(in_.sizes(-1));
    return at::convolution(input_, weight_->value.view(filter_.sizes(filters_)),
                           bias_->value.view(-1), stride_, padding_, dilation_, refines_, extra_, 1)
        .flatten(1);
  }

  Tensor backward(const Tensor& gradient, bool to_input) override {
    const auto [input, weight, bias] = at::convolution_backward(
        gradient.reshape(out_.sizes(-1)), input_, weight_->value.view(filter_.sizes(filters_)),
        Sizes{out_.channels}, stride_, padding_, dilation_, refines_, extra_, 1,
        {to_input, true, true});
    weight_->gradient.copy_(weight.flatten(1));
    bias_->gradient.copy_(bias);
    return to_input ? input.flatten(1) : Tensor();
  }

 private:
  /// A refined node sees only every second tap along each axis.
  std::int64_t fan_in() const {
    return Grid{in_.channels, refines_ ? filter_side / 2 : filter_side, in_.dimension}.count();
  }

  Grid in_;
  Grid out_;
  bool refines_;
  Grid filter_;
  std::int64_t filters_;
  Sizes stride_;
  Sizes padding_;
  Sizes dilation_;
  Sizes extra_;
  Parameter* weight_;
  Parameter* bias_;
  Tensor input_;
};

/// Ever coarser.
std::vector<Grid> grids_of(const Options& options, const Task& task) {
  const std::size_t dimension = task.side * task.side == task.outputs ? 2 : 3;
  std::vector<Grid> grids{{1, narrow<std::int64_t>(task.side), dimension}};
  if (std::cmp_not_equal(grids.front().count(), task.outputs)) {
    throw InputError("`conv-vae` needs solutions on a regular square or cube");
  }
  while (!options.hidden.empty() && (grids.size() == 1 || grids.back().side > 8)) {
    const std::size_t channels = options.hidden[std::min(grids.size(), options.hidden.size()) - 1];
    grids.push_back({narrow<std::int64_t>(channels), (grids.back().side + 1) / 2, dimension});
  }
  return grids;
}

}  // namespace

Network convolutional_encoder(Parameters& parameters, const Options& options, const Task& task,
                              std::size_t codes) {
  const std::vector<Grid> grids = grids_of(options, task);
  Network network;
  for (std::size_t i = 1; i < grids.size(); ++i) {
    network.add(std::make_unique<Convolution>(parameters, formatted("encoder/grid{}", i),
                                              grids[i - 1], grids[i], false));
    network.add(relu());
  }
  network.add(std::make_unique<Network>(perceptron(parameters, "encoder", grids.back().count(),
                                                   {perceptron_width}, codes, options.dropout)));
  return network;
}

Network convolutional_decoder(Parameters& parameters, const Options& options, const Task& task) {
  const std::vector<Grid> grids = grids_of(options, task);
  Network network = perceptron(parameters, "decoder", options.latent, {perceptron_width},
                               grids.back().count(), options.dropout);
  for (std::size_t i = grids.size() - 1; i > 0; --i) {
    network.add(relu());
    network.add(std::make_unique<Convolution>(parameters, formatted("decoder/grid{}", i),
                                              grids[i - 1], grids[i], true));
  }
  return network;
}

}  // namespace ensgen::neural
