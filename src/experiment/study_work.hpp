#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "experiment/run_output.hpp"
#include "experiment/solve_set.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {

/// The mean and standard deviation fields that one of a study's estimators gave.
struct Estimated {
  ModelId model;
  std::vector<double> mean;
  std::vector<double> deviation;
  Record saved;
};

/// The work of a study: its tasks, their seeds, and where the journal keeps their answers.
/// A key holds only what its answer depends on, so a larger study reuses a smaller one's work.
class StudyWork {
 public:
  /// Runs all that the journal lacks.
  explicit StudyWork(const Run& run);

  const Run& run() const { return run_; }
  const StudyCase& study() const { return run_.spec->study; }

  /// Of the unconditional generators: by generator, then size, then dataset.
  std::vector<ModelId> models() const { return models_of(study().generators); }

  /// One dataset's solves at a design's points. The generators learn from the random ones.
  SolveSet solves(sampling::Design design, std::size_t dataset) const;

  Record fit(const ModelId& model) const { return run_.journal->read(fit_key(model)); }
  Record ensembles(const ModelId& model) const { return run_.journal->read(ensembles_key(model)); }

  /// In the order of `models`.
  const std::vector<Estimated>& estimates() const { return estimates_; }

  /// The reference is several independent sets of points, so that their scatter gives its error.
  std::vector<statistics::Moments> reference_sets() const;

 private:
  /// Consecutive points of one reference set, which a rank reduces to their moments.
  struct Chunk {
    std::size_t set;
    std::size_t first;
    std::size_t count;
  };

  std::vector<ModelId> models_of(const std::vector<std::string>& generators) const;
  std::vector<Chunk> reference_chunks() const;
  std::string reference_key(const Chunk& chunk) const;
  std::string fit_key(const ModelId& model) const;
  std::string ensembles_key(const ModelId& model) const;
  SolveSet folded_solves(std::size_t dataset) const;

  Step reference_step() const;
  void add_model(const ModelId& model, Plan::StepId dataset) const;
  Estimated estimated(const ModelId& model) const;

  Run run_;
  std::vector<Estimated> estimates_;
};

}  // namespace ensgen::experiment
