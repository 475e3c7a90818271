#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ensgen::store {

/// `folded`, and without units in brackets at its end.
std::string stem_of(std::string_view name);

/// For each wanted name, the columns that it may mean: none if it is absent, and several if it is
/// ambiguous. A column fits if it has the whole name, in any letter case, with or without units in
/// brackets after it. An exact name wins, then a whole one, and no column serves two names.
std::vector<std::vector<std::size_t>> match_columns(std::span<const std::string> wanted,
                                                    std::span<const std::string> columns);

/// The one column of each name. Throws InputError, which starts with `place`.
std::vector<std::size_t> find_columns(std::span<const std::string> wanted,
                                      std::span<const std::string> columns,
                                      const std::string& place);

}  // namespace ensgen::store
