#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::store {

struct NumberTable {
  std::vector<std::string> header;  // every column, `folded` and without its unit
  std::vector<std::string> others;  // the further columns that were read, as they are written
  Matrix<double> values;            // a column for each name asked for, in that order
  std::vector<std::size_t> lines;   // where each row stands in the file, from 1
};

/// Reads the named columns of a table as people and spreadsheets save one. The header is the first
/// row that holds every name, in any order and letter case, and it decides the separator. Titles
/// above it, empty rows and other columns are passed over.
///
/// Anything unclear is an InputError that names `file` and the line.
NumberTable read_columns(std::string_view text, const std::string& file,
                         const std::vector<std::string>& names);

/// Likewise, and then every other column that holds a number, but for labels such as `id` or `run`.
NumberTable read_all_columns(std::string_view text, const std::string& file,
                             const std::vector<std::string>& names);

}  // namespace ensgen::store
