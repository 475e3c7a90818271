#pragma once

#include <map>
#include <string>
#include <vector>

#include "study/contestants.hpp"
#include "study/reference.hpp"

namespace ensgen::study {

/// Against the reference. Those of fields are an RMS over the outputs.
struct Errors {
  double mean_error = 0;
  double std_error = 0;
  /// The RMS standard deviation over the reference's: 1 is right, and 0 is a collapse.
  double spread_ratio = 0;
  /// Of the PDE, for a few of the generator's samples. Solves have none.
  double residual = 0;
  // The W1 distances of the mean, of the first quantity and of the pair, where they are wanted.
  double w1_mean = 0;
  double w1_scalar = 0;
  double w1_pair = 0;
};

/// One ensemble: a generated one, a set of solves, or an estimator's fields.
struct EnsembleErrors {
  training::GeneratorId id;
  std::size_t repetition;  // from 1
  Errors errors;
};

/// The root mean square over the datasets and repetitions of one generator and size. Ensembles of
/// a generator that diverged are counted, and left out.
struct SizeErrors {
  std::string generator;
  std::size_t size = 0;
  Errors errors;
  std::size_t ensembles = 0;
  std::size_t diverged = 0;
};

/// It must not outlive its executor.
struct Study {
  Reference reference;
  /// The random solves from which the unconditional generators learn.
  std::vector<execution::SolveSet> datasets;
  /// Sets of solves, then generators, then estimators; each by size and then dataset.
  std::vector<Contestant> contestants;
  std::vector<EnsembleErrors> ensembles;  // by contestant and repetition
  std::vector<SizeErrors> sizes;          // by generator and size
  /// A few from each generator's largest fit.
  std::map<std::string, Matrix<double>> samples;
  std::size_t unconverged = 0;  // distances, each of which is NaN
  execution::LeftOut left_out;
};

/// Compares generators and estimators with plain sampling, for datasets of several sizes. A larger
/// study reuses a smaller one's work.
Study study(const Options& options, execution::Executor& executor);

execution::Demand demand(const Options& options, bool saves_reference);

/// Roughly, on one core: for all that it does beside its solves.
double forecast_seconds(const Options& options, const execution::Setup& setup);

}  // namespace ensgen::study
