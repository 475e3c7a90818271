#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"

// What every table goes through, with or without a header: text to cells, and cells to numbers.

namespace ensgen::store {

using Cells = std::vector<std::string_view>;

/// In the order of preference. ' ' stands for any run of blanks. The comma comes late: where a lone
/// column has one, it is a decimal mark.
inline constexpr std::array separators{';', '\t', '|', ',', ' '};

/// Cuts text into rows of cells, passing over empty rows. A cell in quotes may hold separators and
/// line ends.
class Splitter {
 public:
  Splitter(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  char separator() const { return separator_; }
  std::size_t line() const { return line_; }

  /// False at the end of the text.
  bool next(Cells& cells);

 private:
  bool separates(char letter) const;
  bool ends_cell(char letter) const;
  std::size_t skip_quotes();
  bool take_cell(Cells& cells);

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

/// Spreadsheets' error values, such as #N/A, are not comments.
inline bool is_comment(const Cells& cells) {
  return cells.front() == "#" || cells.front().starts_with("# ");
}

/// `folded`, without NumPy's leading `#`, and without a unit in brackets.
std::string column_name(std::string_view cell);

/// Throws InputError, with the file and the line.
[[noreturn]] void refuse(const std::string& file, std::size_t line, const std::string& why);

/// Throws InputError for text in a wide encoding.
void require_narrow_text(std::string_view text, const std::string& file);

/// The wanted cells of every row, before it is known how their numbers are written.
struct Body {
  Cells cells;
  std::vector<std::size_t> lines;

  std::size_t line_of(std::size_t cell) const {
    return lines[cell / (cells.size() / lines.size())];
  }
};

/// `names` has one for each column, for messages. `separator` is ',' if the rows showed none.
Matrix<double> numbers_of(const Body& body, const std::vector<std::string>& names, char separator,
                          const std::string& file);

}  // namespace ensgen::store
