#pragma once

#include "core/sampler.hpp"
#include "sampling/inputs.hpp"

namespace ensgen::sampling {

/// The points of a design. With several replicates, point i comes from the independent copy
/// i mod `replicates` of the design.
class DesignSampler final : public Sampler {
 public:
  /// The inputs must outlive it.
  DesignSampler(const Inputs& inputs, Design design, Seed seed, std::size_t replicates = 1)
      : inputs_(&inputs), design_(design), seed_(seed), replicates_(replicates) {}

  WeightedPoints draw(std::size_t first, std::size_t count,
                      const std::function<Solves()>& /*earlier*/) const override {
    WeightedPoints all{{count, inputs_->size()}, std::vector(count, 1.0)};
    for (std::size_t i = 0; i < std::min(count, replicates_); ++i) {
      const Matrix<double> own =
          inputs_->draw(design_, replicates_ > 1 ? seed_.child((first + i) % replicates_) : seed_,
                        (first + i) / replicates_, (count - i + replicates_ - 1) / replicates_);
      for (std::size_t k = 0; k < own.rows(); ++k)
        all.parameters.set_row(i + k * replicates_, own.row(k));
    }
    return all;
  }

 private:
  const Inputs* inputs_;
  Design design_;
  Seed seed_;
  std::size_t replicates_;
};

/// A stretch of a design's points, in a form that a task can carry.
struct Stretch {
  Design design;
  std::uint64_t seed;
  std::size_t first;
  std::size_t count;

  Matrix<double> draw(const Inputs& inputs) const {
    return inputs.draw(design, Seed(seed), first, count);
  }
};

}  // namespace ensgen::sampling
