#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "experiment/estimator.hpp"
#include "experiment/progress.hpp"
#include "experiment/run_folder.hpp"

namespace ensgen::experiment {

/// statistics.csv, quantities.csv and results.h5.
void write_estimate(const RunFolder& folder, const SolveSet& set, const Estimate& estimate,
                    const std::string& petsc_options);

void write_estimate_summary(const RunFolder& folder, const EstimateCase& wanted,
                            const Estimate& estimate, const std::vector<Stage>& stages,
                            double seconds);

void print_estimate(std::ostream& out, const EstimateCase& wanted, const Estimate& estimate);

}  // namespace ensgen::experiment
