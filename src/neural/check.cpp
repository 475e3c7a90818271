// Checks every model on each GPU, or times the thesis's. It needs only LibTorch. tools/check-gpu
// builds it and runs both:
//
//   ensgen-neural-check
//   ensgen-neural-check DEVICE MODELS EPOCHS

#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <torch/cuda.h>

#include <iostream>
#include <numeric>

#include "core/format.hpp"
#include "neural/gpu.hpp"
#include "neural/training.hpp"

namespace ensgen::neural {
namespace {

constexpr std::size_t side = 22;

/// Smooth fields in (0, 1) with three degrees of freedom, each followed by its conditions.
Tensor fields(std::int64_t count, const Task& task) {
  const at::Generator random = make_random(Seed(1), at::kCPU);
  const auto columns = narrow<std::int64_t>(task.outputs + task.conditions);
  const Tensor mixtures = normal({count, 3}, random, at::kCPU);
  const Tensor steps = normal({3, columns}, random, at::kCPU);
  return mixtures.mm(steps.cumsum(1) / side).sigmoid().to(task.device);
}

/// Stands in for the losses that are computed on the host.
double squared_size(std::span<const double> predicted, std::span<const double> /*target*/,
                    std::span<double> gradient) {
  std::ranges::copy(predicted, gradient.begin());
  return std::inner_product(predicted.begin(), predicted.end(), predicted.begin(), 0.0) / 2;
}

Task task_on(at::Device device, const Options& options) {
  Task task{.outputs = side * side,
            .conditions = options.kind == Kind::cvae ? 4U : 0U,
            .side = side,
            .device = device,
            .transport = squared_size};
  if (options.residual_weight > 0) task.unsolved = {Matrix<double>(8, 4), squared_size};
  return task;
}

/// The losses of a few steps, with random numbers from `source`.
Tensor first_losses(const Options& options, at::Device device, at::Device source, bool replays) {
  const GpuSession session(device);
  const Task task = task_on(device, options);
  const auto model = make_model(options, task);
  const Tensor batch = fields(32, task);
  const Tensor rate = rate_on(device, 1e-4);
  const at::Generator random = make_random(Seed(2), source);
  const Tensor losses = batch.new_zeros({std::ssize(model->loss_names())});
  Replay step([&] { losses.copy_(model->step(batch, rate, random)); },
              replays && model->stays_on_device() ? random : at::Generator());
  for (int i = 0; i < 8; ++i) step();
  return losses.cpu();
}

struct Outcome {
  double loss;
  Tensor weights;
};

Outcome trained(const Options& options, at::Device device, std::int64_t samples, const Tick& tick) {
  const Task task = task_on(device, options);
  const auto model = make_model(options, task);
  const Record history = train(*model, fields(samples, task), options.training, Seed(3), tick);
  return {field<std::vector<double>>(history, "validation/total").back(),
          model->parameters().flat().value.cpu()};
}

bool agrees(const std::string& name, Options options, at::Device device) {
  options.training.epochs = 30;
  options.training.validation = 0.2;
  const Tensor expected = first_losses(options, at::kCPU, at::kCPU, false);
  const Tensor gap = (first_losses(options, device, at::kCPU, false) - expected).norm();
  const auto difference = (gap / expected.norm()).item<double>();
  const bool replays = first_losses(options, device, device, true)
                           .equal(first_losses(options, device, device, false));

  Record halfway;
  const auto keep = [&](double fraction, const std::string&, const Tick::Snapshot& snapshot) {
    if (fraction > 0.51 && halfway.empty()) halfway = snapshot();
  };
  const Outcome whole = trained(options, device, 250, {keep, {}});
  const Outcome resumed = trained(options, device, 250, {keep, [&](auto&) { return halfway; }});
  const bool resumes = !halfway.empty() && resumed.weights.equal(whole.weights);
  const double ratio = whole.loss / trained(options, at::kCPU, 250, [](double) {}).loss;

  const bool right = difference < 1e-3 && replays && resumes && ratio < 5;
  std::cout << formatted("{:<18}{:>12.1e}{:>9}{:>9}{:>14.2f}  {}\n", name, difference,
                         replays ? "equal" : "differs", resumes ? "equal" : "differs", ratio,
                         right ? "passed" : "FAILED");
  return right;
}

bool all_agree(at::Device device) {
  std::cout << formatted("{:<18}{:>12}{:>9}{:>9}{:>14}\n", device.str(), "from the CPU", "replayed",
                         "resumed", "loss / CPU's");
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
  all &= agrees("ssmd, dropout", {.dropout = 0.25, .loss = Reconstruction::ssmd}, device);
  all &= agrees("loss on the host", {.loss = Reconstruction::w1}, device);
  return agrees("residual", {.kind = Kind::cvae, .residual_weight = 0.01}, device) && all;
}

/// Whether twenty more trainings leave no more memory reserved than one.
bool frees_memory(at::Device device) {
  const auto reserved_after = [&](int trainings) {
    while (trainings-- > 0) trained({.training{.epochs = 5}}, device, 250, [](double) {});
    return at::accelerator::getDeviceStats(device.index()).reserved_bytes[0].current >> 20;
  };
  const std::int64_t first = reserved_after(1);
  const std::int64_t last = reserved_after(20);
  std::cout << formatted("{} MB are reserved after one training, {} after 20 more: {}\n", first,
                         last, last <= first ? "passed" : "FAILED");
  return last <= first;
}

bool check() {
  if (!torch::cuda::is_available()) {
    std::cout << "There is no GPU, so this only compares the CPU with itself.\n";
    return all_agree(at::kCPU);
  }
  bool all = true;
  for (at::DeviceIndex index = 0; std::cmp_less(index, torch::cuda::device_count()); ++index) {
    all &= all_agree({at::kCUDA, index});
    all &= frees_memory({at::kCUDA, index});
  }
  return all;
}

/// The first training, which loads the libraries' kernels, is not counted.
double thesis_seconds(at::Device device, int models, std::size_t epochs) {
  Options thesis{.hidden{266, 348},
                 .latent = 60,
                 .dropout = 0.25,
                 .beta = 82.89,
                 .loss = Reconstruction::ssmd,
                 .sigmoid = true,
                 .training{.epochs = 5, .batch = 39, .learning_rate = 7.2e-3, .anneal = false}};
  trained(thesis, device, 100, [](double) {});
  thesis.training.epochs = epochs;
  const Stopwatch clock;
  for (std::int64_t i = 0; i < models; ++i) {
    trained(thesis, device, 100 * (1 + i % 10), [](double) {});
  }
  return clock.seconds();
}

}  // namespace
}  // namespace ensgen::neural

int main(int argc, char** argv) {
  try {
    at::set_num_threads(1);
    if (argc == 1) return ensgen::neural::check() ? 0 : 1;
    if (argc != 4) throw std::runtime_error("usage: ensgen-neural-check [DEVICE MODELS EPOCHS]");
    std::cout << ensgen::neural::thesis_seconds({argv[1]}, std::stoi(argv[2]), std::stoul(argv[3]))
              << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
