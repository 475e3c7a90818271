#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimate/examples.hpp"
#include "estimate/policy.hpp"
#include "estimate/sensitivity.hpp"
#include "estimate/statistics.hpp"

namespace ensgen::estimate {

struct Estimate {
  /// What kept a tolerance from being met.
  enum class Limit : std::uint8_t { nothing, solves, generated };

  Statistics outputs;
  /// Each has one entry.
  std::vector<Statistics> quantities;
  Sensitivity sensitivity;
  /// Of the mean, as an RMS over the outputs.
  double halfwidth = 0;
  Limit limit = Limit::nothing;
  /// Why there are no intervals, if there are none.
  std::string withheld;

  /// It rests on the first `solves` of this set.
  execution::SolveSet set;
  std::size_t solves = 0;
  execution::LeftOut left_out;
  std::size_t generated = 0;
  /// Names all that it rests on.
  std::string identity;

  std::string generator;
  std::vector<Candidate> candidates;
  /// Empty for "none".
  std::optional<training::SavedGenerator> fitted;
  /// Generated samples, as coordinates in its basis.
  Matrix<double> ensemble;
  Examples examples;
};

/// The statistics of the executor's model under its inputs, with confidence intervals.
Estimate estimate(const Options& options, execution::Executor& executor);

/// Likewise, from the solves of a set that `solves_for` gave.
Estimate estimate(const Options& options, const execution::SolveSet& set);

/// An independent design for each fold. Sets with different names need different seeds.
execution::SolveSet solves_for(const Options& options, execution::Executor& executor,
                               const std::string& name, Seed seed, std::size_t first_id = 1);

/// With a tolerance it may stop early, so that `at_least` gives less.
execution::Demand demand(const Options& options, bool at_least);

}  // namespace ensgen::estimate
