#pragma once

#include <optional>
#include <string>

#include "sampling/inputs.hpp"

namespace ensgen::sampling {

/// Why the rows cannot be random draws of the inputs, if they cannot. Latin hypercubes and Sobol
/// points pass. It wrongs about one honest table in 500.
std::optional<std::string> doubt_about(const Matrix<double>& rows, const Inputs& inputs);

}  // namespace ensgen::sampling
