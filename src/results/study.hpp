#pragma once

#include <ostream>

#include "results/writer.hpp"
#include "study/study.hpp"

namespace ensgen::results {

/// Writes results.h5, the table of errors and the summary.
void write_study(const Writer& writer, const study::Study& found);

void print_study(std::ostream& out, const Writer& writer, const study::Study& found);

}  // namespace ensgen::results
