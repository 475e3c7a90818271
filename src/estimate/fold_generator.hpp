#pragma once

#include <string>
#include <vector>

#include "algebra/covariance.hpp"
#include "algebra/subspace.hpp"
#include "execution/context.hpp"
#include "sampling/design_sampler.hpp"
#include "training/fitting.hpp"

// The tasks that fit one fold's generator and sample it. A generator predicts coordinates in a
// reduced basis. A sample is a row of those and then the quantities, so its cost does not depend on
// the mesh.

namespace ensgen::estimate {

/// Rows that are predicted together.
inline constexpr std::size_t prediction_block = 1024;

struct ReducedSpace {
  algebra::Subspace basis;
  std::vector<QuantitySpec> quantities;
  /// By which generators draw parameters.
  sampling::Design design;
};

/// A fitted generator, as a member of a task.
struct FoldGenerator {
  execution::Shared<ReducedSpace> space;
  std::string name;
  execution::Input<Record> state;

  /// A row for each row of parameters. A rank keeps the last few generators loaded.
  Matrix<double> samples(execution::Context& context, const Matrix<double>& parameters) const;
  /// Of a sample.
  std::size_t width() const { return space->basis.rank() + space->quantities.size(); }
};

struct FitFold {
  static constexpr const char* kind = "fit-fold";

  execution::Shared<ReducedSpace> space;
  std::string generator;
  /// The training solves outside the fold, with coordinates for solutions.
  execution::Input<Solves> data;
  double keep;
  std::uint64_t seed;
  /// Leaves out the space's quantities, on which a fit does not depend.
  std::string stored_as;

  std::string key() const { return stored_as; }
  training::Fitted run(execution::Context& context, const Tick& tick) const;
};

struct Predict {
  static constexpr const char* kind = "predict";

  FoldGenerator generator;
  execution::Input<Matrix<double>> parameters;

  /// A sample for each row of parameters.
  Matrix<double> run(execution::Context& context, const Tick& tick) const;
};

struct SampleCovariance {
  static constexpr const char* kind = "covariance";

  FoldGenerator generator;
  sampling::Stretch points;

  algebra::Covariance run(execution::Context& context, const Tick& tick) const;
};

}  // namespace ensgen::estimate
