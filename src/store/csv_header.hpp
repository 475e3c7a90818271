#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/csv_cells.hpp"

namespace ensgen::store {

struct Header {
  /// Of every column, as they are written.
  std::vector<std::string> names;
  /// At the header's row, with the separator of the rows below it.
  Splitter rows;
};

/// The rows of numbers decide the separator. The header is then the row above them that has the
/// most of the wanted names. Throws InputError if no row has any.
Header find_header(std::string_view text, const std::string& file,
                   std::span<const std::string> wanted);

/// Whether the row has the header's names in another order.
bool reorders(std::string_view row, const Header& header);

/// Undoes the doubled quotes of CSV, and the apostrophe that keeps a formula from running.
std::string text_of(std::string_view cell);

}  // namespace ensgen::store
