#pragma once

#include <cstddef>
#include <memory>

#include "core/generator.hpp"
#include "core/settings.hpp"

namespace ensgen::reduced {

struct PcaOptions {
  std::size_t rank = 256;
};

inline PcaOptions read_pca(Settings& table) {
  return {.rank = table.count("rank", PcaOptions().rank, {1, 2048})};
}

/// Independent normal scores on the principal components. It has the training set's mean and
/// covariance, and nothing else of its shape.
std::unique_ptr<LatentGenerator> make_generator(const PcaOptions& options);

}  // namespace ensgen::reduced
