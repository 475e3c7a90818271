#pragma once

#include "commands/readiness.hpp"

namespace ensgen::commands {

/// What a command will need, roughly, from the case's sizes alone.
struct Forecast {
  std::size_t solves = 0;
  // Bytes. The master is a rank too, and holds its own data besides.
  double rank_memory = 0;
  double master_memory = 0;
  double disk = 0;
};

/// With a tolerance: the most, or else the least.
Forecast forecast(const cases::Case& spec, Purpose purpose, bool at_least = false);

/// On one core, beside the solves.
double forecast_seconds(const cases::Case& spec, Purpose purpose, const execution::Setup& setup);

}  // namespace ensgen::commands
