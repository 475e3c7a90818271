#pragma once

#include <optional>
#include <string_view>

namespace ensgen::store {

/// The decimal mark, '.' or ',', that this number proves its writer to use. "0,5" and "1.234,5"
/// prove a comma; "12" and "1,234" prove nothing.
std::optional<char> proven_decimal_mark(std::string_view number);

/// Reads a number as C or Fortran writes it, `nan` and `inf` included.
std::optional<double> read_plain_number(std::string_view number);

/// Reads a finite number with the given decimal mark. The other mark, a space or an apostrophe
/// may group thousands. A typographic minus is understood.
std::optional<double> read_number(std::string_view number, char decimal_mark);

}  // namespace ensgen::store
