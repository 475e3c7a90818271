#pragma once

#include <memory>
#include <string>
#include <vector>

#include "training/fitting.hpp"

namespace ensgen::training {

/// A generator that was trained on the first `size` solves of a dataset, numbered from 1.
struct GeneratorId {
  std::string generator;
  std::size_t size;
  std::size_t dataset;

  bool operator==(const GeneratorId&) const = default;
};

/// What a study or an estimate keeps of a generator.
struct SavedGenerator {
  /// In the registry.
  std::string name;
  /// One, or for an estimate one for each fold.
  std::vector<Fitted> fits;

  // For an estimate.
  /// The reduced basis in which the fits predict.
  algebra::Subspace basis;
  /// For each solve, its coordinates as predicted by the fit that never saw it.
  Matrix<double> held_out_predictions;
  /// For each output, the RMS error of those.
  std::vector<double> held_out_errors;
};

/// A conditional generator's first fit, as a cheap model with the setup's outputs. The setup must
/// outlive it.
std::unique_ptr<Model> load_surrogate(const execution::Setup& setup, SavedGenerator saved);

/// A saved generator of either kind, ready to give whole solutions.
class LoadedGenerator {
 public:
  /// The setup must outlive it. A surrogate draws its parameters by the design.
  LoadedGenerator(const execution::Setup& setup, SavedGenerator saved, sampling::Design design);

  // One of these is null.
  LatentGenerator* latent() { return latent_.get(); }
  Model* surrogate() { return surrogate_.get(); }

  /// A stretch of the seed's samples. Only a surrogate's have parameters.
  Solves sample(std::size_t first, std::size_t count, Seed seed);
  Matrix<double> parameters(std::size_t first, std::size_t count, Seed seed) const;

 private:
  const sampling::Inputs* inputs_;
  sampling::Design design_;
  std::unique_ptr<LatentGenerator> latent_;
  std::unique_ptr<Model> surrogate_;
};

}  // namespace ensgen::training
