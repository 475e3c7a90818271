#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "experiment/sensitivity.hpp"
#include "experiment/solve_set.hpp"
#include "experiment/statistic_tasks.hpp"

namespace ensgen::experiment {

/// A generator that was fitted to the final solves.
struct Candidate {
  std::string generator;
  /// RMS over nodes and solves. For "none", it is the spread of the solves.
  double held_out_error;
  /// Of the mean, with as many generated samples as are affordable.
  double expected_halfwidth;
};

struct Estimate {
  /// What kept a tolerance from being met.
  enum class Limit : std::uint8_t { nothing, solves, generated };

  std::string generator;
  std::vector<Candidate> candidates;
  std::size_t solves = 0;
  std::size_t generated = 0;
  /// Of the mean, as an RMS over the nodes.
  double halfwidth = 0;
  Limit limit = Limit::nothing;
  /// As coordinates in the frame.
  Matrix<double> ensemble;
  /// For the report: "samples/..." of whole solutions, and "histograms/..." of scalars.
  Record examples;
  Sensitivity sensitivity;
  Statistics statistics;
  /// The first fold's "generator", "model" and "history", and its "frame". Empty for "none".
  Record saved;
  /// Why there are no intervals, if there are none.
  std::string withheld;

  void withhold_intervals(std::string why);
};

/// The solves that estimators with this seed share.
SolveSet estimator_solves(const Run& run, const std::string& name, Seed seed,
                          std::size_t first_id = 1);

/// The scalars that have histograms: the quantities, or else the first named outputs.
std::vector<std::string> histogram_names(const Case& spec);

/// Spends solves and generated samples as `wanted` says. Every choice rests on the answers and on
/// operation counts, so a continued run makes the same ones.
Estimate run_estimator(const SolveSet& set, const EstimateCase& wanted);

}  // namespace ensgen::experiment
