#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What every table goes through, with or without a header: text to cells, and cells to numbers.

namespace ensgen::store {

using Cells = std::vector<std::string_view>;

/// In the order of preference. ' ' stands for any run of blanks.
inline constexpr std::array separators{';', '\t', '|', ',', ' '};

/// For rows that are one cell each.
inline constexpr char no_separator = '\n';

struct Layout {
  char separator = no_separator;
  /// The cells of a row, empty ones included.
  std::size_t width = 0;
};

/// That of most rows of numbers. Where each is like `1,95`, the separator is the comma, and only a
/// header can tell that it is a decimal mark. Throws InputError for text in a wide encoding.
Layout layout_of(std::string_view text, const std::string& file);

/// The other ways in which the last of those rows could be cut into cells with a number.
std::vector<Layout> other_layouts(std::string_view text, const Layout& usual);

/// Cuts text into rows of cells, passing over empty rows. A cell in quotes may hold separators and
/// line ends.
class Splitter {
 public:
  Splitter(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Leaves out empty cells at the row's end. False at the end of the text.
  bool next(Cells& cells);

  // Of the last row.
  std::size_t line() const { return line_; }
  std::size_t width_with_empty_cells() const { return width_; }
  std::string_view text() const { return text_; }

  char separator() const { return separator_; }
  void set_separator(char separator) { separator_ = separator; }

 private:
  bool separates(char letter) const;
  bool ends_cell(char letter) const;
  std::size_t skip_quotes();
  bool take_cell(Cells& cells);

  std::string_view rest_;
  char separator_;
  std::string_view text_;
  std::size_t width_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

/// Without blanks, quotes or a byte-order mark around it.
std::string_view trimmed(std::string_view cell);

/// It starts with `#` or `%` and a blank. A spreadsheet's #N/A is no comment.
bool is_comment(const Cells& cells);

bool is_number(std::string_view cell);

/// A number, even a malformed one, or what programs write in place of one. It is never a label.
bool is_value(std::string_view cell);

/// The decimal mark that a cell proves, if it is a number.
std::optional<char> decimal_mark_in(std::string_view cell);

/// Where a cell stands, for messages.
struct CellPlace {
  const std::string* file;
  std::size_t line;
  std::string_view column;
};

/// Reads a cell with the table's decimal mark. If no cell has proved one, it refuses a number that
/// could be read in two ways: one with a comma, or if it `doubts_points` with a point.
double number_in(std::string_view cell, std::optional<char> mark, bool doubts_points,
                 const CellPlace& place);

/// Throws InputError unless the text, which comes from that place, is UTF-8.
void require_utf8(std::string_view text, const std::string& place);

/// Throws InputError, with the file and the line.
[[noreturn]] void refuse(const std::string& file, std::size_t line, const std::string& why);

}  // namespace ensgen::store
