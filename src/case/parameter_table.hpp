#pragma once

#include <filesystem>

#include "case/case.hpp"

namespace ensgen::cases {

/// The rows of a table at which the model is to be solved. It adds any notes to the case's.
Matrix<double> read_parameter_table(const std::filesystem::path& path, Case& spec,
                                    const Model& model);

}  // namespace ensgen::cases
