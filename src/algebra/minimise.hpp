#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/tick.hpp"

namespace ensgen::algebra {

/// Returns the value at a point and sets the gradient. Where it is undefined, it is not finite.
using Objective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// Moves `point` downhill by limited-memory BFGS, until the steps are spent or none gains anything.
/// Returns the value before each step and after the last.
std::vector<double> minimise(const Objective& objective, std::vector<double>& point,
                             std::size_t steps, const Tick& tick);

}  // namespace ensgen::algebra
