#pragma once

#include <ostream>

#include "results/writer.hpp"
#include "tuning/tune.hpp"

namespace ensgen::results {

/// Writes results.h5, the table of trials, the tuned case and the summary.
void write_tuning(const Writer& writer, const tuning::Tuning& found);

void print_tuning(std::ostream& out, const cases::Case& spec, const tuning::Tuning& found);

}  // namespace ensgen::results
