#include "experiment/generators.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "neural/module.hpp"
#include "reduced/framed_operator.hpp"
#include "reduced/on_components.hpp"

namespace ensgen::experiment {
namespace {

/// It lies beside the program, and stays loaded.
const neural::Module& neural_module() {
  static const neural::Module* const module = [] {
    const std::filesystem::path path =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(ENSGEN_NEURAL_MODULE);
    void* const library = dlopen(path.c_str(), RTLD_LAZY);
    const void* const found = library != nullptr ? dlsym(library, "ensgen_neural_module") : nullptr;
    if (found == nullptr) {
      throw std::runtime_error(std::string("cannot load the neural models: ") + dlerror());
    }
    return static_cast<const neural::Module*>(found);
  }();
  return *module;
}

std::unique_ptr<Generator> make(const neural::BetaVaeOptions& options) {
  return neural_module().beta_vae(options);
}

std::unique_ptr<ConditionalGenerator> make(const neural::CvaeOptions& options,
                                           const Conditions& conditions) {
  return reduced::on_components(neural_module().cvae(options), options.rank, conditions);
}

template <class Options>
std::unique_ptr<ConditionalGenerator> make(const Options& options, const Conditions& conditions) {
  return reduced::make_generator(options, conditions);
}

}  // namespace

std::unique_ptr<Generator> generator_named(const Case& spec, const std::string& name) {
  return std::visit([](const auto& options) { return make(options); }, spec.generators.at(name));
}

std::unique_ptr<ConditionalGenerator> conditional_named(const Case& spec, const std::string& name,
                                                        const Conditions& conditions) {
  return std::visit([&](const auto& options) { return make(options, conditions); },
                    spec.conditional_generators.at(name));
}

Conditions conditions_in(const algebra::Subspace& frame, const Case& spec, const Problem& problem) {
  const auto draw = [&spec](std::size_t count, Seed seed) {
    return sampling::draw(spec.problem.distributions, spec.estimate.generated_design, seed, 0,
                          count);
  };
  const auto standardise = [&spec](Matrix<double> parameters) {
    return sampling::standardise(spec.problem.distributions, std::move(parameters));
  };
  const auto made = std::make_shared<std::map<std::size_t, std::shared_ptr<LinearOperator>>>();
  const auto linear_operator = [&frame, &problem, made](std::size_t terms) {
    std::shared_ptr<LinearOperator>& framed = (*made)[terms];
    if (!framed) framed = reduced::in_frame(problem.linear_operator(terms), frame);
    return framed;
  };
  return {.outputs = problem.coordinates().rows(),
          .draw = draw,
          .standardise = standardise,
          .linear_operator = linear_operator};
}

}  // namespace ensgen::experiment
