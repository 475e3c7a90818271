#pragma once

#include <string>
#include <vector>

#include "estimate/control_variate.hpp"

// Which generator an estimate uses, and how many samples it draws. Every choice rests on the
// answers and on operation counts, never on a clock, so a continued run makes the same ones.

namespace ensgen::estimate {

/// A generator that was fitted to the solves.
struct Candidate {
  std::string generator;
  /// RMS over outputs and solves. For "none", it is the spread of the solves.
  double held_out_error;
  /// Of the mean, with as many generated samples as are affordable.
  double expected_halfwidth;
};

struct Choice {
  ControlVariate chosen;
  /// "none" is the first.
  std::vector<Candidate> candidates;
  /// Of the solves: the RMS of their standard deviations, on the folds' common scale.
  double spread = 0;
  execution::LeftOut left_out;
};

/// The generators to try, in order. For "auto", the last is the most general.
std::vector<std::string> shortlist(const Options& options, const execution::Setup& setup);

/// Fits the generator that the options name. For "auto" it fits the likeliest first, and stops at
/// one that leaves little to gain.
Choice choose_generator(const Folds& folds);

/// Generates until the tolerance is met, the solves' error dominates, or no more are allowed.
/// Returns whether more would have helped.
bool generate_enough(Choice& choice);

/// Roughly, on one core: for all that an estimate does beside its solves.
double forecast_seconds(const Options& options, const execution::Setup& setup);

}  // namespace ensgen::estimate
