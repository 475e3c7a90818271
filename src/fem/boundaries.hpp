#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "fem/assembly.hpp"

namespace ensgen::fem {

struct Condition {
  enum class Kind : std::uint8_t { value, outflow };

  Kind kind;
  std::string boundary;
  /// Without it, the condition gets a forcing of its own, which a parameter multiplies.
  std::optional<double> number;
};

/// Gives an equation, which has only its mesh so far, its first forcing, one more for each
/// parameter, and its periodic images.
///
/// A boundary that lies within another overrides it there. A node where several values meet takes
/// their mean, but a point overrides a line, and a line a surface. Periodic sides are joined unless
/// both have a condition. Throws InputError for conditions that contradict each other.
void impose(std::span<const Condition> conditions, Equation& equation);

}  // namespace ensgen::fem
