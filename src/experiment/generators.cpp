#include "experiment/generators.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "neural/module.hpp"
#include "reduced/framed_operator.hpp"
#include "reduced/on_components.hpp"

namespace ensgen::experiment {
namespace {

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

}  // namespace

std::unique_ptr<LatentGenerator> generator_named(const Case& spec, const std::string& name,
                                                 const Problem& problem, std::optional<int> gpu) {
  const neural::Options* const network = spec.network(name);
  std::unique_ptr<LatentGenerator> made =
      network != nullptr
          ? reduced::on_components(neural_module().generator(*network, {spec.problem.side, gpu}),
                                   network->components(problem.coordinates().rows()))
          : reduced::make_generator(std::get<reduced::PcaOptions>(spec.generators.at(name)));
  const bool as_they_are =
      spec.problem.output_names.empty() || (network != nullptr && network->sigmoid);
  return as_they_are ? std::move(made) : reduced::levelled(std::move(made));
}

std::unique_ptr<ConditionalGenerator> conditional_named(const Case& spec, const std::string& name,
                                                        const Conditions& conditions,
                                                        std::optional<int> gpu) {
  const auto make = [&]<class Options>(const Options& options) {
    if constexpr (std::is_same_v<Options, neural::Options>) {
      return reduced::on_components(neural_module().regressor(options, {.gpu = gpu}),
                                    options.components(conditions.outputs), conditions);
    } else {
      return reduced::make_generator(options, conditions);
    }
  };
  return std::visit(make, spec.conditional_generators.at(name));
}

Conditions conditions_in(const algebra::Subspace* frame, const Case& spec, const Problem& problem) {
  const auto draw = [&spec](std::size_t count, Seed seed) {
    return spec.problem.inputs.draw(spec.estimate.generated_design, seed, 0, count);
  };
  const auto standardise = [&spec](Matrix<double> parameters) {
    return spec.problem.inputs.standardise(std::move(parameters));
  };
  const auto made = std::make_shared<std::map<std::size_t, std::shared_ptr<LinearOperator>>>();
  const auto linear_operator = [frame, &problem, made](std::size_t terms) {
    std::shared_ptr<LinearOperator>& framed = (*made)[terms];
    if (framed) return framed;
    framed = problem.linear_operator(terms);
    if (frame != nullptr) framed = reduced::in_frame(framed, *frame);
    return framed;
  };
  return {.outputs = problem.coordinates().rows(),
          .draw = draw,
          .standardise = standardise,
          .linear_operator = linear_operator};
}

}  // namespace ensgen::experiment
