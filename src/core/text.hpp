#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ensgen {

/// The form in which names that people type are compared: lower case, with `_` as `-`.
std::string folded(std::string_view name);

/// The place of the name as it is, or else of the only one that is equal when `folded`.
std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string> names);

/// The candidate that `name` most likely misspells, or an empty string.
std::string closest(std::string_view name, const std::vector<std::string>& candidates);

/// "u1", "u2", ...
std::vector<std::string> numbered(std::string_view stem, std::size_t count);

/// The first few and the last, with "..." in between.
std::vector<std::string> abridged(std::span<const std::string> names);

/// "a, b, c"
std::string listed(const std::vector<std::string>& names);

// A list of texts as one, which a Record can hold.
std::string packed(const std::vector<std::string>& names);
std::vector<std::string> unpacked(std::string_view text);

}  // namespace ensgen
