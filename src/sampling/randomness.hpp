#pragma once

#include <optional>
#include <string>

#include "sampling/inputs.hpp"

namespace ensgen::sampling {

/// The reason to reject the rows as random draws of the inputs, if there is one. Latin hypercubes
/// and Sobol points pass. About one truly random table in 500 is rejected.
std::optional<std::string> doubt_about(const Matrix<double>& rows, const Inputs& inputs);

}  // namespace ensgen::sampling
