#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/generator.hpp"
#include "experiment/case.hpp"
#include "experiment/plan.hpp"
#include "statistics/moments.hpp"
#include "store/journal.hpp"

namespace ensgen::experiment {

/// One model: a generator trained on the first `size` solves of a dataset, numbered from 1.
struct ModelId {
  std::string generator;
  std::size_t size;
  std::size_t dataset;
};

/// The work of a study: its tasks, their seeds, and where the journal keeps their answers.
/// A key holds only what its answer depends on, so a larger study reuses a smaller one's work.
class StudyWork {
 public:
  static constexpr const char* solve_stage = "solves";
  static constexpr const char* reference_stage = "reference";
  static constexpr const char* training_stage = "trainings";
  static constexpr const char* generation_stage = "ensembles";

  /// It keeps pointers to all three.
  StudyWork(const Case& spec, const Problem& problem, const store::Journal& journal)
      : spec_(&spec), problem_(&problem), journal_(&journal) {}

  const Case& spec() const { return *spec_; }
  const Problem& problem() const { return *problem_; }
  std::size_t outputs() const { return problem_->coordinates().rows(); }

  /// By generator, then size, then dataset.
  std::vector<ModelId> models() const;

  /// The plan keeps a pointer to this.
  void add_to(Plan& plan) const;

  // The answers, once the plan has run.

  Record solve(std::size_t dataset, std::size_t row) const;
  Record fit(const ModelId& model) const { return journal_->read(fit_key(model)); }
  Record ensembles(const ModelId& model) const { return journal_->read(ensembles_key(model)); }

  /// The reference is several independent sets of points, so that their scatter gives its error.
  std::vector<statistics::Moments> reference_sets() const;

 private:
  /// Consecutive points of one reference set, which a rank reduces to their moments.
  struct Chunk {
    std::size_t set;
    std::size_t first;
    std::size_t count;
  };

  std::vector<Chunk> reference_chunks() const;
  std::string reference_key(const Chunk& chunk) const;
  std::string fit_key(const ModelId& model) const;
  std::string ensembles_key(const ModelId& model) const;
  Dataset dataset_of(const ModelId& model) const;

  Step dataset_step(std::size_t dataset) const;
  Step reference_step() const;
  void add_model(Plan& plan, const ModelId& model, Plan::StepId dataset) const;

  const Case* spec_;
  const Problem* problem_;
  const store::Journal* journal_;
};

}  // namespace ensgen::experiment
