#pragma once

#include <cstddef>
#include <string>

#include "core/generator.hpp"
#include "experiment/case.hpp"
#include "experiment/failures.hpp"
#include "experiment/plan.hpp"
#include "store/journal.hpp"

namespace ensgen::experiment {

/// What the parts of a command share on the master.
struct Run {
  const Case* spec;
  const Problem* problem;
  store::Journal* journal;
  Plan* plan;
  Failures* failures;

  std::size_t outputs() const { return problem->coordinates().rows(); }
};

/// An endless sequence of solves. Any number of its first rows can be asked for, and asking for
/// more repeats none. Of snapshots, it is a shuffle of the rows.
struct SolveSet {
  Run run;
  /// Its keys in the journal start with this.
  std::string name;
  sampling::Design design;
  Seed seed;
  /// Whether the rows are dealt in turn from an independent set of points for each fold.
  bool in_folds = false;
  /// A solver of the user's sees this number for the first row.
  std::size_t first_id = 1;

  std::string key(std::size_t row) const;
  Record request(std::size_t row) const;

  /// The tasks of the first `count` rows.
  Step step(std::size_t count) const;

  /// Once the plan has run them: "parameters" and "solution".
  Record answer(std::size_t row) const;
  Dataset dataset(std::size_t count) const;
};

}  // namespace ensgen::experiment
