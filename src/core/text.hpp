#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ensgen {

/// The form in which names that people type are compared: lower case, with `_` as `-`.
std::string folded(std::string_view name);

/// The candidate that `name` most likely misspells, or an empty string.
std::string closest(std::string_view name, const std::vector<std::string>& candidates);

/// "u1", "u2", ...
std::vector<std::string> numbered(std::string_view stem, std::size_t count);

/// "a, b, c"
std::string listed(const std::vector<std::string>& names);

}  // namespace ensgen
