#pragma once

#include <cmath>
#include <vector>

#include "study/ensembles.hpp"
#include "training/saved_generator.hpp"
#include "transport/w1.hpp"

// The tasks that judge a contestant beyond its mean and spread.

namespace ensgen::study {

/// For each ensemble, the W1 distance from the reference of its mean, of its first quantity and of
/// the pair. One that does not apply is NaN, as is one that did not converge.
struct Distances {
  std::vector<double> mean;
  std::vector<double> scalar;
  std::vector<double> pair;
  std::size_t unconverged = 0;
};

struct MeasureDistances {
  static constexpr const char* kind = "distances";

  execution::Shared<Ensembles> reference;
  execution::Input<Ensembles> ensembles;
  transport::Method method;

  Distances run(execution::Context& context, const Tick& tick) const;
};

struct SampledResidual {
  /// The RMS of the PDE residual of a few samples. NaN without an equation.
  double residual = NAN;
  /// The first of those samples.
  Matrix<double> shown;
};

struct MeasureResidual {
  static constexpr const char* kind = "residual";

  execution::Input<training::SavedGenerator> generator;
  sampling::Design design;
  std::uint64_t seed;
  std::size_t shown;

  SampledResidual run(execution::Context& context, const Tick& tick) const;
};

}  // namespace ensgen::study
