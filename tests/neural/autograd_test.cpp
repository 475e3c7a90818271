// The layers, the optimiser and the β-VAE's loss, against LibTorch's own autograd and Adam. Each
// test runs on the CPU, and on CUDA too where there is a device.

#include <ATen/ATen.h>
#include <gtest/gtest.h>
#include <torch/cuda.h>
#include <torch/optim/adam.h>

#include <random>

#include "core/format.hpp"
#include "neural/field_loss.hpp"
#include "neural/product.hpp"
#include "neural/training.hpp"
#include "transport/fields.hpp"

namespace ensgen::neural {
namespace {

using Leaves = std::map<std::string, Tensor>;

class OnEachDevice : public ::testing::TestWithParam<at::DeviceType> {
 protected:
  static Tensor uniform(at::IntArrayRef sizes, std::uint64_t seed) {
    return at::rand(sizes, make_random(Seed(seed), at::kCPU)).to(GetParam());
  }
};

std::vector<at::DeviceType> devices() {
  if (torch::cuda::is_available()) return {at::kCPU, at::kCUDA};
  return {at::kCPU};
}

INSTANTIATE_TEST_SUITE_P(Neural, OnEachDevice, ::testing::ValuesIn(devices()));

void expect_close(const Tensor& ours, const Tensor& expected, const std::string& what) {
  ASSERT_EQ(ours.sizes(), expected.sizes()) << what;
  EXPECT_LE((ours - expected).abs().max().item<double>(),
            2e-5 * expected.abs().max().item<double>() + 1e-9)
      << what;
}

/// Double-precision copies that autograd follows.
Leaves leaves_of(const Parameters& parameters) {
  Leaves leaves;
  for (const auto& [name, saved] : parameters.save()) {
    leaves[name] = parameters.at(name).value.to(at::kDouble).requires_grad_();
  }
  return leaves;
}

void expect_gradients(const Parameters& parameters, const Leaves& leaves) {
  for (const auto& [name, leaf] : leaves)
    expect_close(parameters.at(name).gradient, leaf.grad(), name);
}

Tensor reference_perceptron(const Leaves& leaves, const std::string& name, Tensor x,
                            double dropout_probability, const at::Generator& random,
                            bool smooth = false) {
  for (int i = 1;; ++i) {
    x = at::addmm(leaves.at(formatted("{}/{}/bias", name, i)), x,
                  leaves.at(formatted("{}/{}/weight", name, i)));
    if (!leaves.contains(formatted("{}/{}/bias", name, i + 1))) return x;
    x = smooth ? x * x.sigmoid() : x.relu();
    if (i == 1 && dropout_probability > 0) {
      const Tensor noise = at::rand(x.sizes(), random, x.options().dtype(at::kFloat));
      x = x * (noise > dropout_probability) / (1 - dropout_probability);
    }
  }
}

TEST_P(OnEachDevice, ProductsOfRandomShapesAndLayouts) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto size = [&] {
      return static_cast<std::int64_t>(1U << (random() % 8) | random() % 4);
    };
    const std::int64_t m = size();
    const std::int64_t k = size();
    const std::int64_t n = size();
    const Tensor a = seed % 2 == 0 ? uniform({m, k}, 1) : uniform({k, m}, 1).t();
    const Tensor b = seed % 4 < 2 ? uniform({k, n}, 2) : uniform({n, k}, 2).t();
    Tensor out = at::full({m, n}, NAN, a.options());
    multiply(out, a, b);
    expect_close(out, a.to(at::kDouble).mm(b.to(at::kDouble)), formatted("seed {}", seed));
  }
}

TEST_P(OnEachDevice, RandomNetworksMatchAutogradAsTheBatchSizeChanges) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto size = [&] { return static_cast<std::int64_t>(1 + random() % 40); };
    const std::int64_t inputs = size();
    const std::int64_t outputs = size();
    std::vector<std::size_t> hidden(seed % 4);
    for (std::size_t& width : hidden) width = size();
    Parameters parameters;
    Network network = perceptron(parameters, "net", inputs, hidden, outputs, 0.3);
    network.add(sigmoid());
    parameters.allocate(Seed(seed), GetParam());

    for (const std::int64_t batch : {size(), std::int64_t{1}, size()}) {
      const Tensor input = uniform({batch, inputs}, seed) - 0.5;
      const Tensor upstream = uniform({batch, outputs}, seed + 1) - 0.5;
      const Leaves leaves = leaves_of(parameters);
      const Tensor x = input.to(at::kDouble).requires_grad_();
      const Tensor y =
          reference_perceptron(leaves, "net", x, 0.3, make_random(Seed(9), GetParam())).sigmoid();
      y.backward(upstream.to(at::kDouble));

      expect_close(network.forward(input, {true, make_random(Seed(9), GetParam())}), y, "output");
      expect_close(network.backward(upstream, true), x.grad(), "input gradient");
      expect_gradients(parameters, leaves);
    }
  }
}

TEST_P(OnEachDevice, DropoutKeepsTheMeanAndRestsOutsideTraining) {
  const auto layer = dropout(0.25);
  const Tensor ones = at::ones({400, 250}, GetParam());
  const Tensor thinned = layer->forward(ones, {true, make_random(Seed(1), GetParam())});
  EXPECT_NEAR((thinned == 0).to(at::kDouble).mean().item<double>(), 0.25, 0.006);
  EXPECT_NEAR(thinned.mean().item<double>(), 1, 0.008);
  EXPECT_TRUE(layer->forward(ones, {}).equal(ones));
}

TEST_P(OnEachDevice, AdamFollowsLibTorchs) {
  Parameters parameters;
  const Parameter& weight = parameters.declare("weight", 7, 5, 7);
  Adam ours(parameters.allocate(Seed(1), GetParam()), 0.01);
  const Tensor leaf = leaves_of(parameters).at("weight");
  torch::optim::Adam theirs({leaf}, torch::optim::AdamOptions(0.02).weight_decay(0.01));
  for (int step = 0; step < 40; ++step) {
    weight.gradient.copy_(uniform({7, 5}, step) - 0.4);
    leaf.mutable_grad() = weight.gradient.to(at::kDouble);
    ours.step(rate_on(GetParam(), 0.02));
    theirs.step();
  }
  expect_close(weight.value, leaf, "weight");
}

TEST_P(OnEachDevice, TheBetaVaesLossesAndGradientsMatchAutograd) {
  for (const bool thesis : {false, true}) {
    const Options options{.hidden = {20, 13},
                          .latent = 4,
                          .dropout = 0.25,
                          .beta = 0.7,
                          .loss = thesis ? Reconstruction::ssmd : Reconstruction::mse,
                          .sigmoid = thesis};
    const auto model = make_model(options, {.outputs = 30, .seed = Seed(5), .device = GetParam()});
    const Leaves leaves = leaves_of(model->parameters());
    const Tensor batch = uniform({11, 30}, 6);

    const at::Generator random = make_random(Seed(7), GetParam());
    const Tensor u = batch.to(at::kDouble);
    const auto code = reference_perceptron(leaves, "encoder", u, 0.25, random).chunk(2, 1);
    const Tensor z = code[0] + (code[1] / 2).exp() * at::randn({11, 4}, random, batch.options());
    const Tensor decoded = reference_perceptron(leaves, "decoder", z, 0.25, random);
    const Tensor reconstruction =
        thesis ? (u - decoded.sigmoid()).mean(0).square().sum() : at::mse_loss(decoded, u);
    const Tensor kl = (code[0].square() + code[1].exp() - code[1] - 1).sum(1).mean() / 2;
    const Tensor total = reconstruction + 0.7 * kl;
    total.backward();

    expect_close(model->step(batch, rate_on(GetParam(), 1e-3), make_random(Seed(7), GetParam())),
                 at::stack({total, reconstruction, kl}), "losses");
    expect_gradients(model->parameters(), leaves);
  }
}

TEST_P(OnEachDevice, SoDoTheConditionalOnes) {
  const auto model =
      make_model({.kind = Kind::cvae, .hidden = {9, 7}, .latent = 2, .beta = 0.3},
                 {.outputs = 6, .conditions = 3, .seed = Seed(5), .device = GetParam()});
  const Leaves leaves = leaves_of(model->parameters());
  const Tensor batch = uniform({11, 9}, 6);

  const at::Generator random = make_random(Seed(7), GetParam());
  const Tensor both = batch.to(at::kDouble);
  const auto code = reference_perceptron(leaves, "encoder", both, 0, random, true).chunk(2, 1);
  const Tensor z = code[0] + (code[1] / 2).exp() * at::randn({11, 2}, random, batch.options());
  const Tensor decoded =
      reference_perceptron(leaves, "decoder", at::cat({z, both.slice(1, 6)}, 1), 0, random, true);
  const Tensor kl = (code[0].square() + code[1].exp() - code[1] - 1).sum(1).mean() / 2;
  (at::mse_loss(decoded, both.slice(1, 0, 6)) + 0.3 * kl).backward();

  model->step(batch, rate_on(GetParam(), 1e-3), make_random(Seed(7), GetParam()));
  expect_gradients(model->parameters(), leaves);
}

Tensor reference_convolution(const Leaves& leaves, const std::string& name, const Tensor& x,
                             bool refines, std::int64_t side) {
  const Tensor& flat = leaves.at(name + "/weight");
  const Tensor weight = flat.view({flat.size(0), -1, 5, 5});
  const Tensor bias = leaves.at(name + "/bias").view(-1);
  return refines ? at::conv_transpose2d(x, weight, bias, 2, 2, 1 - side % 2)
                 : at::conv2d(x, weight, bias, 2, 2);
}

TEST_P(OnEachDevice, SoDoTheConvolutionalOnesOnOddAndEvenSides) {
  const auto model =
      make_model({.kind = Kind::conv_vae, .hidden = {2, 3}, .latent = 2, .beta = 0},
                 {.outputs = 324, .side = 18, .seed = Seed(5), .device = GetParam()});
  const Leaves leaves = leaves_of(model->parameters());
  const Tensor batch = uniform({3, 324}, 6);
  const at::Generator random = make_random(Seed(7), GetParam());

  Tensor x = batch.to(at::kDouble).view({3, 1, 18, 18});
  x = reference_convolution(leaves, "encoder/grid1", x, false, 18).relu();
  x = reference_convolution(leaves, "encoder/grid2", x, false, 9).relu();
  const auto code = reference_perceptron(leaves, "encoder", x.flatten(1), 0, random).chunk(2, 1);
  const Tensor z = code[0] + (code[1] / 2).exp() * at::randn({3, 2}, random, batch.options());
  x = reference_perceptron(leaves, "decoder", z, 0, random).view({3, 3, 5, 5});
  x = reference_convolution(leaves, "decoder/grid2", x.relu(), true, 9);
  x = reference_convolution(leaves, "decoder/grid1", x.relu(), true, 18);
  at::mse_loss(x.flatten(1), batch.to(at::kDouble)).backward();

  model->step(batch, rate_on(GetParam(), 1e-3), make_random(Seed(7), GetParam()));
  expect_gradients(model->parameters(), leaves);
}

/// The weights of a model's critic, which stay as they are in a step at the rate 0.
Leaves critic_of(const Options& options, std::size_t inputs, at::Device device) {
  Parameters parameters;
  perceptron(parameters, "critic", inputs, options.hidden, 1, 0);
  return leaves_of(parameters.allocate(Seed(5), device));
}

TEST_P(OnEachDevice, SoDoTheWassersteinAutoencoders) {
  for (const Kind kind : {Kind::wae_gan, Kind::wae_mmd}) {
    const Options options{.kind = kind, .hidden = {9}, .latent = 3, .beta = 2, .noise = 0.1};
    const auto model = make_model(options, {.outputs = 6, .seed = Seed(5), .device = GetParam()});
    const Leaves leaves = leaves_of(model->parameters());
    const Tensor batch = uniform({11, 6}, 6);
    const at::Generator random = make_random(Seed(7), GetParam());
    const auto draw = [&] { return at::randn({11, 3}, random, batch.options()).to(at::kDouble); };

    const Tensor u = batch.to(at::kDouble);
    const Tensor z = reference_perceptron(leaves, "encoder", u, 0, random) + 0.1 * draw();
    const Tensor prior = draw();
    const auto kernel = [](const Tensor& a, const Tensor& b) {
      return (6 / (6 + (a.unsqueeze(1) - b).square().sum(2))).mean();
    };
    const Tensor scores =
        reference_perceptron(critic_of(options, 3, GetParam()), "critic", z, 0, random);
    const Tensor divergence = kind == Kind::wae_gan
                                  ? -scores.sigmoid().log().mean()
                                  : kernel(z, z) + kernel(prior, prior) - 2 * kernel(z, prior);
    const Tensor total =
        at::mse_loss(reference_perceptron(leaves, "decoder", z, 0, random), u) + 2 * divergence;
    total.backward();

    expect_close(model->step(batch, rate_on(GetParam(), 0), make_random(Seed(7), GetParam()))[0],
                 total, "loss");
    expect_gradients(model->parameters(), leaves);
  }
}

TEST_P(OnEachDevice, SoDoTheGansGenerators) {
  for (const Options& options :
       {Options{.kind = Kind::gan, .hidden = {9}}, Options{.kind = Kind::wgan, .hidden = {9}},
        Options{.kind = Kind::wgan, .hidden = {9}, .constraint = Constraint::c_transform}}) {
    const auto model = make_model(options, {.outputs = 6, .seed = Seed(5), .device = GetParam()});
    const Leaves leaves = leaves_of(model->parameters());
    const Leaves critic = critic_of(options, 6, GetParam());
    const Tensor batch = uniform({11, 6}, 6);
    const at::Generator random = make_random(Seed(7), GetParam());

    const Tensor real = batch.to(at::kDouble);
    const Tensor latent = at::randn({11, 8}, random, batch.options()).to(at::kDouble);
    const Tensor fake = reference_perceptron(leaves, "decoder", latent, 0, random);
    const auto f = [&](const Tensor& x) {
      return reference_perceptron(critic, "critic", x, 0, random);
    };
    Tensor loss = options.kind == Kind::gan ? -f(fake).sigmoid().log().mean() : -f(fake).mean();
    if (options.constraint == Constraint::c_transform) {
      loss = ((real.unsqueeze(1) - fake).norm(2, 2) - f(real)).amin(0).mean();
    }
    loss.backward();

    expect_close(model->step(batch, rate_on(GetParam(), 0), make_random(Seed(7), GetParam()))[0],
                 loss, "loss");
    expect_gradients(model->parameters(), leaves);
  }
}

TEST_P(OnEachDevice, TheW1LossTakesFloatsAndScalesItsGradientByTheUpstreamOne) {
  const Tensor target = uniform({3, 36}, 1);
  const Tensor predicted = uniform({3, 36}, 2);
  const Tensor direction = uniform({3, 36}, 3) - 0.3;
  for (const bool of_means : {false, true}) {
    FieldLoss loss(transport::transport_loss(6, 1, 0.25, 1e-7), of_means);
    const auto along = [&](double step) {
      return -3 * loss.forward(predicted + step * direction, target).item<double>();
    };
    const double slope = (along(1e-3) - along(-1e-3)) / 2e-3;
    EXPECT_LT(along(0), 0);
    EXPECT_NEAR((loss.backward(-3) * direction).sum().item<double>(), slope,
                0.01 * std::abs(slope));

    EXPECT_EQ(loss.forward(target, target).item<double>(), 0);
    EXPECT_TRUE(loss.backward(1).equal(at::zeros_like(target)));
  }
}

}  // namespace
}  // namespace ensgen::neural
