#pragma once

#include <cstddef>
#include <memory>

#include "core/generator.hpp"
#include "core/settings.hpp"

namespace ensgen::reduced {

struct GaussianProcessOptions {
  std::size_t rank = 64;
  /// The most learnt features in the kernel. Few samples for each parameter get none.
  std::size_t features = 64;
  std::size_t steps = 400;
};

inline GaussianProcessOptions read_gaussian_process(Settings& table) {
  GaussianProcessOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.features = table.count("features", options.features, {0, 4096});
  options.steps = table.count("steps", options.steps, {0, 1'000'000});
  return options;
}

/// The posterior mean of a Gaussian process for each principal component. They share one kernel,
/// which is fitted by its likelihood.
std::unique_ptr<ConditionalGenerator> make_generator(const GaussianProcessOptions& options,
                                                     const Conditions& conditions);

}  // namespace ensgen::reduced
