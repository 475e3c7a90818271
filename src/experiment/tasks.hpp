#pragma once

#include <any>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "core/record.hpp"
#include "core/tick.hpp"
#include "experiment/case.hpp"
#include "farm/work.hpp"

// Each kind of task is a pair of functions: one makes its request on the master, and one answers
// it on any rank. An answer depends on the case and the request alone.

namespace ensgen::experiment {

/// What a rank keeps from task to task.
struct Workbench {
  Case spec;
  std::unique_ptr<Problem> problem;
  int rank = 0;
  /// The one that this rank trains on.
  std::optional<int> gpu;
  /// What the master last shared.
  Record shared;
  std::any from_shared;

  /// A T made from this bench, which lasts until the master shares something else.
  template <class T>
  T& derived() {
    if (!from_shared.has_value()) from_shared = std::make_shared<T>(*this);
    return *std::any_cast<std::shared_ptr<T>&>(from_shared);
  }
};

/// A stretch of a design's points.
struct Points {
  sampling::Design design;
  Seed seed;
  std::size_t first;
  std::size_t count;

  Matrix<double> draw(const Case& spec) const {
    return spec.problem.inputs.draw(design, seed, first, count);
  }

  Record record() const;
  static Points from(const Record& request);
};

using Handler = std::function<Record(Workbench&, const Record& request, const Tick&)>;

/// By the request's "task".
using Handlers = std::map<std::string, Handler>;

/// All that a rank needs to know. Workers read no file.
Bytes briefing(const Case& spec, const std::string& petsc_options, std::size_t planned_solves);

/// Work that answers every kind of task.
farm::Work make_work(const Bytes& briefing, std::optional<int> gpu, int rank = 0);

/// Answered with "id", "parameters" and "solution", and with any failures of a user's solver. After
/// one there is no solution, unless a "seed" is added from which to draw other parameters.
Record solve_request(std::span<const double> parameters, std::size_t id);

/// Solves at the points. Answered with their saved Moments and the study's "quantities".
Record moments_request(const Points& points);

// Records hold signed integers. `seed_field` starts a stream from the bits of `seed_value`, so it
// depends on the master's seed but is not equal to it.
std::int64_t seed_value(Seed seed);
Seed seed_field(const Record& request);
std::size_t count_field(const Record& request, std::string_view name);

}  // namespace ensgen::experiment
