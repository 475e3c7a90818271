#pragma once

#include <cstddef>
#include <string>

#include "core/generator.hpp"
#include "experiment/tasks.hpp"

// Conditional generators work in a frame: a subspace that holds all the solves that any of them
// learns from. The ranks have it as the shared value "frame". A sample is a row of its coordinates
// and then the case's quantities, so the cost of a sample does not depend on the mesh.

namespace ensgen::experiment {

/// A fitted generator. A rank keeps the last few that it has used, by key.
struct FoldModel {
  std::string generator;
  std::string key;
  Record saved;
};

/// `data` has coordinates for solutions. Answered with the groups "model" and "history", and
/// "sample_seconds".
Record fold_fit_request(const std::string& generator, const std::string& key, Dataset data,
                        Seed seed);

/// Answered with "samples", a row for each row of parameters.
Record predict_request(FoldModel model, Matrix<double> parameters);

/// The task "covariance" is answered with the saved Covariance of the samples at those points.
Record points_request(const std::string& task, FoldModel model, const Points& points);

Handlers fold_handlers();

}  // namespace ensgen::experiment
