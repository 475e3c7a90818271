#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "experiment/study_work.hpp"

namespace ensgen::experiment {

/// Every error here is a root mean square over the nodes.
struct Reference {
  std::vector<double> mean;
  std::vector<double> deviation;
  /// Its own standard errors. Smaller errors than these cannot be told apart.
  double mean_error = 0;
  double std_error = 0;
};

struct Errors {
  double mean_error = 0;
  double std_error = 0;
  /// The RMS standard deviation over the reference's: 1 is right, and 0 is a collapse.
  double spread_ratio = 0;
  /// Of the PDE, for a few of the model's samples. Solves have none.
  double residual = 0;
  // The W1 distances of the mean, of the first quantity and of the pair, where they are wanted.
  double w1_mean = 0;
  double w1_scalar = 0;
  double w1_pair = 0;
};

/// One ensemble: a generated one, a set of solves, or an estimator's fields.
struct EnsembleErrors {
  ModelId model;
  std::size_t repetition;  // from 1
  Errors errors;
};

/// The root mean square over the datasets and repetitions of one generator and size. Ensembles of
/// a model that diverged are counted, and left out.
struct SizeErrors {
  std::string generator;
  std::size_t size = 0;
  Errors errors;
  std::size_t ensembles = 0;
  std::size_t diverged = 0;
};

struct StudyErrors {
  Reference reference;
  std::vector<EnsembleErrors> ensembles;  // by generator, size, dataset and repetition
  std::vector<SizeErrors> sizes;          // by generator and size
  Record samples;                         // a few from each generator's largest model
  std::size_t unconverged = 0;            // distances, each of which is NaN
};

/// It runs the plan for the distances.
StudyErrors gather_errors(const StudyWork& work);

}  // namespace ensgen::experiment
