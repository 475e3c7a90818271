#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "core/matrix.hpp"

namespace ensgen::reduced {

/// The weights of a few rows of `terms` whose sum is close to the target, by row. The first row is
/// always taken, and earlier rows are the likelier ones.
///
/// Each step adds the row that lowers the least-squares error most, for the price of naming it. The
/// steps are then cut back to where they paid.
std::map<std::size_t, double> sparse_fit(const Matrix<double>& terms,
                                         std::span<const double> target);

}  // namespace ensgen::reduced
