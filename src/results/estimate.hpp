#pragma once

#include <ostream>
#include <string>

#include "estimate/estimate.hpp"
#include "results/writer.hpp"

namespace ensgen::results {

/// Writes results.h5, the tables and the summary, and returns the tables' names.
std::string write_estimate(const Writer& writer, const estimate::Estimate& found);

void print_estimate(std::ostream& out, const estimate::Options& options,
                    const estimate::Estimate& found);

}  // namespace ensgen::results
