#include "training/networks.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "neural/module.hpp"
#include "reduced/on_components.hpp"

namespace ensgen::training {
namespace {

using neural::Kind;
using neural::Options;

/// It lies beside the library, and stays loaded.
const neural::Module& neural_module() {
  static const neural::Module* const module = [] {
    static const char marker = 0;
    Dl_info own{};
    dladdr(&marker, &own);
    const auto path = std::filesystem::path(own.dli_fname).replace_filename(ENSGEN_NEURAL_MODULE);
    void* const library = dlopen(path.c_str(), RTLD_LAZY);
    const void* const found = library != nullptr ? dlsym(library, "ensgen_neural_module") : nullptr;
    if (found == nullptr) {
      throw std::runtime_error(std::string("cannot load the neural models: ") + dlerror());
    }
    return static_cast<const neural::Module*>(found);
  }();
  return *module;
}

std::vector<Hyperparameter> hyperparameters_of(const Options& options) {
  constexpr RealRange width{.min = 1, .max = 65'536};
  const bool convolutional = options.kind == Kind::conv_vae;

  const neural::TrainingOptions& training = options.training;
  std::vector<Hyperparameter> all{
      {"hidden", mapped(options.hidden, to_real<std::size_t>), true, convolutional ? 4.0 : 32,
       convolutional ? 32.0 : 256, true, true, width},
      {"latent", {to_real(options.latent)}, false, 2, 32, true, true, width},
      {"dropout", {options.dropout}, false, 0, 0.3, false, false, below_one},
      {"learning_rate", {training.learning_rate}, false, 2e-4, 1e-2, true, false, positive},
      {"batch", {to_real(training.batch)}, false, 16, 128, true, true, {.min = 1, .max = 1e6}}};
  if (!options.is_adversarial()) {
    const double beta = neural::default_options(options.kind).beta;
    all.push_back(
        {"beta", {options.beta}, false, beta / 100, beta * 100, true, false, non_negative});
  }
  return all;
}

Options with_values(Options options, std::span<const std::string> keys,
                    std::span<const double> values) {
  for (std::size_t j = 0, layer = 0; j < keys.size(); ++j) {
    if (keys[j] == "hidden") options.hidden.at(layer++) = static_cast<std::size_t>(values[j]);
    if (keys[j] == "latent") options.latent = static_cast<std::size_t>(values[j]);
    if (keys[j] == "batch") options.training.batch = static_cast<std::size_t>(values[j]);
    if (keys[j] == "dropout") options.dropout = values[j];
    if (keys[j] == "learning_rate") options.training.learning_rate = values[j];
    if (keys[j] == "beta") options.beta = values[j];
  }
  return options;
}

GeneratorSpec network(const Options& options) {
  GeneratorSpec spec{.trains_on_gpu = true, .hyperparameters = hyperparameters_of(options)};
  if (options.kind == Kind::cvae) {
    spec.conditional = [options](const Conditions& conditions) {
      return reduced::on_components(neural_module().regressor(options, {.gpu = conditions.gpu}),
                                    options.components(conditions.outputs), conditions);
    };
  } else {
    spec.unconditional = [options](const Conditions& conditions) {
      return reduced::on_components(
          neural_module().generator(options, {conditions.grid_side, conditions.gpu}),
          options.components(conditions.outputs));
    };
  }
  if (options.residual_weight > 0) spec.needs_equation = "residual_weight";
  if (options.uses_transport()) spec.needs_grid = "loss";
  if (options.kind == Kind::conv_vae) spec.needs_grid = "";
  if (options.sigmoid) spec.require_range = std::bind_front(&Options::require_range, options);
  spec.tuned = [options](std::span<const std::string> keys, std::span<const double> values) {
    return network(with_values(options, keys, values));
  };
  return spec;
}

}  // namespace

GeneratorSpec read_network(Kind kind, Settings& table) {
  return network(read_options(kind, table));
}

}  // namespace ensgen::training
