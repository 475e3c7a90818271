#pragma once

#include <ostream>
#include <string>

#include "experiment/estimator.hpp"
#include "experiment/runner.hpp"

namespace ensgen::experiment {

/// Writes results.h5 and the tables, and returns the tables' names.
std::string write_estimate(Runner& runner, const SolveSet& set, const Estimate& estimate);

nlohmann::ordered_json summary_of(const Case& spec, const Estimate& estimate);

void print_estimate(std::ostream& out, const Case& spec, const Estimate& estimate);

}  // namespace ensgen::experiment
