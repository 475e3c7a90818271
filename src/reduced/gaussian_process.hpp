#pragma once

#include <cstddef>

#include "core/generator_spec.hpp"

namespace ensgen::reduced {

struct GaussianProcessOptions {
  std::size_t rank = 64;
  /// The most learnt features in the kernel. Few samples for each parameter get none.
  std::size_t features = 64;
  std::size_t steps = 400;
};

/// The posterior mean of a Gaussian process for each principal component. They share one kernel,
/// which is fitted by its likelihood.
GeneratorSpec spec_of(const GaussianProcessOptions& options);
GeneratorSpec read_gaussian_process(Settings& table, const Accuracy& accuracy);

}  // namespace ensgen::reduced
