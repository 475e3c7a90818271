#pragma once

#include <cstddef>

#include "experiment/readiness.hpp"

namespace ensgen::experiment {

/// What a command will need, roughly, from the case's sizes alone.
struct Forecast {
  /// With a tolerance, the most.
  std::size_t solves = 0;
  // Bytes. The master is a rank too, and holds its own data besides.
  double rank_memory = 0;
  double master_memory = 0;
  double disk = 0;
};

Forecast forecast(const Case& spec, Purpose purpose);

/// Throws InputError, with both figures, if the master alone needs more than this node allows.
void require_memory(const Case& spec, Purpose purpose);

}  // namespace ensgen::experiment
