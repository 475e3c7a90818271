#pragma once

#include <functional>
#include <vector>

#include "sampling/design_sampler.hpp"
#include "study/ensembles.hpp"
#include "study/options.hpp"

namespace ensgen::study {

/// The statistics of many solves, against which errors are measured.
struct Reference {
  std::vector<double> mean;
  std::vector<double> deviation;
  Matrix<double> quantities;
  /// Its own standard errors, as an RMS over the outputs. Smaller errors cannot be told apart.
  double mean_error = 0;
  double std_error = 0;
  execution::LeftOut left_out;
};

/// Solves at consecutive points of one set, which are tallied where they are made.
struct ReferenceChunk {
  static constexpr const char* kind = "reference";

  std::size_t set;
  sampling::Stretch points;
  std::vector<QuantitySpec> quantities;

  std::string key() const;
  Tally run(execution::Context& context, const Tick& tick) const;
};

/// Adds its solves to the executor's next run, and returns what gathers it after that. It is
/// several independent sets of points, whose scatter gives its error.
std::function<Reference()> plan_reference(const Options& options, execution::Executor& executor);

}  // namespace ensgen::study
