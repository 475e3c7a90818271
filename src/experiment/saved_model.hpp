#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "experiment/case.hpp"

namespace ensgen::experiment {

/// A generator of either kind, loaded from what a study or an estimate saved, that works on whole
/// solutions.
class SavedModel {
 public:
  /// The case and the problem must outlive it.
  SavedModel(const Case& spec, const Problem& problem, const std::string& generator, Record saved);
  SavedModel(const SavedModel&) = delete;
  SavedModel& operator=(const SavedModel&) = delete;

  /// Null for a conditional generator.
  LatentGenerator* latent() { return latent_.get(); }

  /// For a conditional generator.
  Matrix<double> predict(const Matrix<double>& parameters) {
    return frame_.lift(conditional_->predict(parameters));
  }

  /// A stretch of the seed's samples. Only a conditional generator's have parameters.
  Dataset sample(std::size_t first, std::size_t count, Seed seed);

 private:
  const Case* spec_;
  algebra::Subspace frame_;
  std::unique_ptr<LatentGenerator> latent_;
  std::unique_ptr<ConditionalGenerator> conditional_;
};

}  // namespace ensgen::experiment
