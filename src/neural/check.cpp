// Checks every model on a GPU against the CPU, and times the thesis's on both. It needs only
// LibTorch:  cmake -S src/neural -B build -DCMAKE_PREFIX_PATH=LIBTORCH && cmake --build build
//            build/bin/ensgen-neural-check [MODELS [EPOCHS]]

#include <ATen/TensorOperators.h>
#include <torch/cuda.h>

#include <iostream>

#include "core/format.hpp"
#include "neural/training.hpp"

namespace ensgen::neural {
namespace {

constexpr std::size_t side = 22;

/// Smooth fields in (0, 1) with three degrees of freedom.
Tensor fields(std::int64_t count, std::size_t columns) {
  const at::Generator random = make_random(Seed(1), at::kCPU);
  const Tensor mixtures = normal({count, 3}, random, at::kCPU);
  const Tensor steps = normal({3, static_cast<std::int64_t>(columns)}, random, at::kCPU);
  return mixtures.mm(steps.cumsum(1) / side).sigmoid();
}

Task task_on(at::Device device, Kind kind) {
  return {.outputs = side * side,
          .conditions = kind == Kind::cvae ? 4U : 0U,
          .side = side,
          .device = device};
}

/// The losses of a few steps. The random numbers come from the CPU, so they are equal on both.
Tensor first_losses(const Options& options, at::Device device) {
  const Task task = task_on(device, options.kind);
  const auto model = make_model(options, task);
  const Tensor batch = fields(32, task.outputs + task.conditions).to(device);
  const at::Generator random = make_random(Seed(2), at::kCPU);
  Tensor losses;
  for (int step = 0; step < 5; ++step) losses = model->step(batch, rate_on(device, 1e-4), random);
  return losses.cpu();
}

/// After a whole training, which on a GPU replays graphs and has other random numbers.
double trained_loss(const Options& options, at::Device device, std::int64_t samples) {
  const Task task = task_on(device, options.kind);
  const auto model = make_model(options, task);
  const Record history = train(*model, fields(samples, task.outputs + task.conditions).to(device),
                               options.training, Seed(3), [](double) {});
  return field<std::vector<double>>(history, "validation/total").back();
}

bool agrees(const std::string& name, Options options, at::Device device) {
  options.training.epochs = 30;
  options.training.validation = 0.2;
  const Tensor expected = first_losses(options, at::kCPU);
  const auto gap =
      ((first_losses(options, device) - expected).norm() / expected.norm()).item<double>();
  const double ratio = trained_loss(options, device, 250) / trained_loss(options, at::kCPU, 250);
  const bool close = gap < 5e-3 && ratio < 5;
  std::cout << formatted(
      "{:<18} first steps differ by {:.1e}; trained loss {:.2f} times the CPU's: {}\n", name, gap,
      ratio, close ? "agrees" : "DIFFERS");
  return close;
}

void time_thesis(at::Device device, int models, std::size_t epochs) {
  const Options thesis{
      .hidden{266, 348},
      .latent = 60,
      .dropout = 0.25,
      .beta = 82.89,
      .loss = Reconstruction::ssmd,
      .sigmoid = true,
      .training{.epochs = epochs, .batch = 39, .learning_rate = 7.2e-3, .anneal = false}};
  const Stopwatch clock;
  for (int i = 0; i < models; ++i) trained_loss(thesis, device, std::int64_t{100} * (1 + i % 10));
  std::cout << formatted("{} of the thesis's models, {} epochs each, on {}: {:.1f} s\n", models,
                         epochs, device.str(), clock.seconds());
}

int check(const std::vector<std::string>& arguments) {
  const bool has_gpu = torch::cuda::is_available();
  const at::Device device = has_gpu ? at::Device(at::kCUDA, 0) : at::kCPU;
  if (!has_gpu) std::cout << "There is no GPU, so this only compares the CPU with itself.\n";

  bool all = true;
  int kind = 0;
  for (const char* name : {"beta-vae", "conv-vae", "cvae", "wae-gan", "wae-mmd", "gan", "wgan"}) {
    all &= agrees(name, default_options(static_cast<Kind>(kind++)), device);
  }
  Options wgan = default_options(Kind::wgan);
  wgan.constraint = Constraint::c_transform;
  all &= agrees("wgan, c-transform", wgan, device);
  wgan.constraint = Constraint::clipping;
  wgan.strength = 0.05;
  all &= agrees("wgan, clipping", wgan, device);

  time_thesis(device, arguments.empty() ? 40 : std::stoi(arguments[0]),
              arguments.size() < 2 ? 1500 : std::stoul(arguments[1]));
  return all ? 0 : 1;
}

}  // namespace
}  // namespace ensgen::neural

int main(int argc, char** argv) {
  try {
    return ensgen::neural::check({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
