#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"
#include "store/csv_header.hpp"

namespace ensgen::store {

/// A table with a header, as people and programs save one; docs/files.md lists the ways. Anything
/// unclear is an InputError that names the file and the line.
///
/// It only views the text, and holds nothing for each cell.
class TextTable {
 public:
  /// The header must have the wanted names.
  TextTable(std::string_view text, std::string file, std::span<const std::string> wanted);

  /// Of every column, as they are written.
  const std::vector<std::string>& names() const { return header_.names; }

  /// The columns of the names that it was made with.
  const std::vector<std::size_t>& wanted() const { return wanted_; }

  /// As `find_columns` does.
  std::vector<std::size_t> find(std::span<const std::string> names) const;

  /// Where each row stands in the file, from 1.
  const std::vector<std::size_t>& lines() const { return lines_; }

  /// A sentence for each kind of row that was passed over, and might have been data.
  const std::vector<std::string>& notes() const { return notes_; }

  /// For rows that are to be samples of one law: throws if one seems to sum up the others.
  void refuse_summaries() const;

  bool has_numbers(std::size_t column) const { return columns_[column].has_numbers; }

  Matrix<double> numbers(std::span<const std::size_t> columns) const;
  Matrix<double> numbers() const { return numbers(wanted_); }
  std::vector<std::string> texts(std::size_t column) const;

 private:
  struct ColumnFacts {
    bool has_numbers = false;
    std::optional<char> decimal_mark;
  };

  void choose_rows();
  void learn_from(const Cells& cells);
  void refuse_possible_units(const Cells& first) const;
  void refuse_counted_decimals() const;
  template <class Visit>
  void for_each_row(const Visit& visit) const;

  std::string file_;
  Header header_;
  std::vector<std::size_t> wanted_;
  std::vector<ColumnFacts> columns_;
  std::vector<std::size_t> lines_;
  std::vector<std::string> notes_;
  std::vector<std::size_t> summaries_;  // the lines with a label such as `Mean`
};

}  // namespace ensgen::store
