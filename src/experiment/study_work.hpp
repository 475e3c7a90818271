#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "experiment/distance_tasks.hpp"
#include "experiment/run_output.hpp"
#include "experiment/solve_set.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {

/// What one contestant gave for one size and dataset: a row for each repetition, and the samples
/// of the study's quantities for each in turn.
struct Ensembles {
  Matrix<double> means;
  Matrix<double> deviations;
  Matrix<double> quantities;
};

/// The work of a study: its tasks, their seeds, and where the journal keeps their answers.
/// A key holds only what its answer depends on, so a larger study reuses a smaller one's work.
class StudyWork {
 public:
  /// Runs all that the journal lacks.
  explicit StudyWork(const Run& run);

  const Run& run() const { return run_; }
  const StudyCase& study() const { return run_.spec->study; }

  /// Sets of solves, then generators, then estimators; each by size and then dataset.
  std::vector<ModelId> contestants() const;

  /// One dataset's solves at a design's points. The generators learn from the random ones.
  SolveSet solves(sampling::Design design, std::size_t dataset) const;

  /// Any thread may ask.
  Ensembles ensembles(const ModelId& contestant) const;

  /// Names all that those ensembles depend on.
  std::string identity(const ModelId& contestant) const;

  bool has_model(const ModelId& contestant) const;

  /// Its fitted model, if it has one.
  Record saved(const ModelId& contestant) const;

  /// The reference is several independent sets of points, so that their scatter gives its error.
  std::vector<statistics::Moments> reference_sets() const;
  Matrix<double> reference_quantities() const;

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

  /// Solves of the user's are each saved. Our own are reduced to moments where they are made.
  SolveSet reference_solves() const;
  Step reference_step() const;
  void add_model(const ModelId& model, Plan::StepId dataset) const;
  void estimate(const ModelId& model);
  Ensembles of_solves(const SolveSet& set, std::size_t size) const;
  std::string quantities_suffix() const;

  Run run_;
  QuantitySamples no_samples_;
  std::map<std::string, std::pair<Ensembles, Record>> estimates_;  // by group
};

}  // namespace ensgen::experiment
