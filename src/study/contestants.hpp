#pragma once

#include <optional>

#include "study/ensembles.hpp"
#include "study/options.hpp"
#include "training/saved_generator.hpp"

namespace ensgen::study {

/// One way to get statistics, on one dataset of one size. Its results stay in the executor until
/// they are made.
struct Contestant {
  training::GeneratorId id;
  execution::Input<Ensembles> ensembles;
  std::optional<execution::Input<training::SavedGenerator>> generator;
};

/// A set's own solves.
Contestant baseline(training::GeneratorId id, const execution::SolveSet& set,
                    const Options& options);

/// Plans an unconditional generator's training, after the step that solves its set, and then its
/// ensembles.
Contestant plan_generator(training::GeneratorId id, const execution::SolveSet& set,
                          execution::StepId solved, const Options& options);

/// Runs an estimate.
Contestant run_estimator(training::GeneratorId id, const execution::SolveSet& set,
                         const Options& options);

/// What `run_estimator` passes on.
estimate::Options estimator_options(const Options& options, const std::string& generator,
                                    std::size_t size);

}  // namespace ensgen::study
