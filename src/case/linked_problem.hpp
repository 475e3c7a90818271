#pragma once

#include <functional>
#include <memory>

#include "core/problem.hpp"

namespace ensgen::cases {

/// What makes the problem of the kind "linked". A program sets it before it reads a case.
std::function<std::unique_ptr<Problem>()>& linked_problem();

}  // namespace ensgen::cases
