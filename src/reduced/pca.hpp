#pragma once

#include <cstddef>

#include "core/generator_spec.hpp"

namespace ensgen::reduced {

struct PcaOptions {
  std::size_t rank = 256;
};

/// Independent normal scores on the principal components. It has the training set's mean and
/// covariance, and nothing else of its shape.
GeneratorSpec spec_of(const PcaOptions& options);
GeneratorSpec read_pca(Settings& table, const Accuracy& accuracy);

}  // namespace ensgen::reduced
