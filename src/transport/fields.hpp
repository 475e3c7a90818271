#pragma once

#include <cstddef>
#include <span>

#include "core/generator.hpp"
#include "transport/w1.hpp"

// What a study compares, as masses on a grid. A field has a value at each node of a square or cube
// with `side` nodes a side, x fastest. Each node of a square is a cell, and a cube is summed along
// z.

namespace ensgen::transport {

/// Between a field and a reference. If the reference has negative values, both are first raised by
/// its least. Values that are then negative count as zero. The value is NaN if the field is not
/// finite, or if just one of the two has no mass.
Distance between_fields(std::span<const double> field, std::span<const double> reference,
                        std::size_t side, const Options& options);

/// Between two sets of samples, a row each, of one number or of a pair. One number keeps its units,
/// and each of a pair is in standard deviations of the reference. Samples are shared linearly among
/// the nearest cells of a grid that just holds both sets: 256 cells, or 24 × 24.
Distance between_samples(const Matrix<double>& samples, const Matrix<double>& reference,
                         const Options& options);

/// A training loss in multiples of `unit`: the prediction's mean mass times the distance between
/// it and the target, each scaled to total 1, plus `mass_weight` times the difference of their
/// means, which that scaling hides. The target is raised as a reference is. The distance depends
/// on the difference alone, so a prediction may be negative, and the loss is convex in it.
Loss transport_loss(std::size_t side, double unit, double mass_weight, double tolerance);

}  // namespace ensgen::transport
