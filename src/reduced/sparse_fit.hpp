#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "core/matrix.hpp"

namespace ensgen::reduced {

/// The weights of a few rows of `terms` whose sum is close to the target, by row. The first row is
/// always taken, and earlier rows are the likelier ones.
///
/// It is orthogonal least squares: each step adds the row that improves a
/// minimum-description-length criterion most, and the steps up to the best value of that are kept.
std::map<std::size_t, double> sparse_fit(const Matrix<double>& terms,
                                         std::span<const double> target);

}  // namespace ensgen::reduced
