#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/model.hpp"

namespace ensgen {

/// A row of parameters for each point. A weight is the inputs' density over the sampler's.
struct WeightedPoints {
  Matrix<double> parameters;
  std::vector<double> weights;
};

/// An endless sequence of points at which to solve.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// The points from `first` on. They depend only on the sampler, and on the solves at the earlier
  /// points if it asks for those.
  virtual WeightedPoints draw(std::size_t first, std::size_t count,
                              const std::function<Solves()>& earlier) const = 0;
};

}  // namespace ensgen
