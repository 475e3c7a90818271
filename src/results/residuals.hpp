#pragma once

#include <filesystem>
#include <ostream>

#include "training/residual_analysis.hpp"

namespace ensgen::results {

void write_residuals(const std::filesystem::path& folder, const training::ResidualAnalysis& found);

/// The rows of one generator.
void print_residuals(std::ostream& out, const training::GeneratorId& id,
                     const training::ResidualAnalysis& found);

}  // namespace ensgen::results
