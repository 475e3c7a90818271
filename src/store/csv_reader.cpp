#include "store/csv_reader.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "store/number_style.hpp"

namespace ensgen::store {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view cell) {
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view blank : {" ", "\t", "\"", "\u00a0", "\ufeff"}) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return cell;
}

/// Cuts text into rows of cells, passing over empty rows. A cell in quotes may hold separators and
/// line ends. The separator ' ' stands for any run of blanks.
class Splitter {
 public:
  Splitter(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  char separator() const { return separator_; }
  std::size_t line() const { return line_; }

  /// False at the end of the text.
  bool next(Cells& cells) {
    cells.clear();
    while (cells.empty() && !rest_.empty()) {
      line_ = next_line_;
      while (take_cell(cells)) {
      }
      while (!cells.empty() && cells.back().empty()) cells.pop_back();
    }
    return !cells.empty();
  }

 private:
  bool separates(char letter) const {
    return letter == separator_ || (separator_ == ' ' && letter == '\t');
  }

  /// Past the closing quote, or 0 if the cell is not quoted.
  std::size_t skip_quotes() {
    std::size_t end = std::min(rest_.find_first_not_of(' '), rest_.size());
    if (!rest_.substr(end).starts_with('"') || (separator_ == ' ' && end > 0)) return 0;
    while (rest_.substr(end).starts_with('"')) {
      end = rest_.find('"', end + 1) + 1;
      if (end == 0) return 0;
    }
    // A quote that closes in the middle of a cell was a stray one, and must not swallow rows.
    const std::size_t after = separator_ == ' ' ? end : rest_.find_first_not_of(' ', end);
    if (after < rest_.size() && !ends_cell(rest_[after])) return 0;
    next_line_ += std::ranges::count(rest_.substr(0, end), '\n');
    return end;
  }

  bool ends_cell(char letter) const {
    return separates(letter) || letter == '\n' || letter == '\r';
  }

  /// Returns whether the row goes on.
  bool take_cell(Cells& cells) {
    std::size_t end = skip_quotes();
    while (end < rest_.size() && !ends_cell(rest_[end])) ++end;
    if (end > 0 || separator_ != ' ') cells.push_back(trimmed(rest_.substr(0, end)));
    rest_.remove_prefix(end);
    if (rest_.empty()) return false;
    const bool goes_on = separates(rest_.front());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    if (!goes_on) ++next_line_;
    return goes_on;
  }

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

[[noreturn]] void refuse(const std::string& file, std::size_t line, const std::string& why) {
  throw InputError(std::format("{}:{}: {}", file, line, why));
}

/// Without NumPy's leading `#`, and without a unit in brackets.
std::string column_name(std::string_view cell) {
  if (cell.starts_with('#')) cell.remove_prefix(1);
  return folded(trimmed(cell.substr(0, cell.find_first_of("(["))));
}

using Places = std::unordered_multimap<std::string, std::size_t>;

Places places_of(const Cells& cells) {
  Places places;
  for (std::size_t i = 0; i < cells.size(); ++i) places.emplace(column_name(cells[i]), i);
  return places;
}

std::vector<std::size_t> columns_of(const std::vector<std::string>& names, const Places& places,
                                    const std::string& file, std::size_t line) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (places.count(folded(name)) > 1) refuse(file, line, "two columns are named " + name);
    columns.push_back(places.find(folded(name))->second);
  }
  return columns;
}

struct Header {
  Splitter rest;
  Cells cells;
  std::vector<std::size_t> columns;  // of each name
};

Header find_header(std::string_view text, const std::string& file,
                   const std::vector<std::string>& names) {
  constexpr std::size_t most_title_rows = 200;
  std::vector<std::string> fewest_missing = names;
  std::size_t best_line = 0;
  // The comma comes late: where a lone column has one, it is a decimal mark.
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    Header header{Splitter(text, separator)};
    for (std::size_t row = 0; row < most_title_rows && header.rest.next(header.cells); ++row) {
      if (separator == ' ' && header.cells.front() == "#") header.cells.erase(header.cells.begin());
      const Places places = places_of(header.cells);
      std::vector<std::string> missing = names;
      std::erase_if(missing,
                    [&](const std::string& name) { return places.contains(folded(name)); });
      if (missing.empty()) {
        header.columns = columns_of(names, places, file, header.rest.line());
        return header;
      }
      if (missing.size() < fewest_missing.size()) {
        fewest_missing = missing;
        best_line = header.rest.line();
      }
    }
  }
  if (best_line > 0) refuse(file, best_line, "the header lacks " + listed(fewest_missing));
  throw InputError(std::format("{}: no header row names the columns {}", file, listed(names)));
}

/// The wanted cells of every row, before it is known how their numbers are written.
struct Body {
  Cells cells;
  std::vector<std::size_t> lines;

  std::size_t line_of(std::size_t cell) const {
    return lines[cell / (cells.size() / lines.size())];
  }
};

Body read_body(Header& header, const std::string& file) {
  Body body;
  for (Cells cells; header.rest.next(cells);) {
    // Spreadsheets' error values, such as #N/A, are not comments.
    const bool comment = cells.front() == "#" || cells.front().starts_with("# ");
    if (comment || cells == header.cells) continue;
    // With blanks as separators, a missing cell would shift the later ones unseen.
    if (cells.size() > header.cells.size() ||
        (header.rest.separator() == ' ' && cells.size() < header.cells.size())) {
      refuse(file, header.rest.line(),
             std::format("this row has {} cells, but the header has {}", cells.size(),
                         header.cells.size()));
    }
    cells.resize(header.cells.size());
    for (const std::size_t column : header.columns) body.cells.push_back(cells[column]);
    body.lines.push_back(header.rest.line());
  }
  if (body.lines.empty()) throw InputError(std::format("{}: no rows follow the header", file));
  return body;
}

/// The first number that shows its decimal mark decides for all.
char decimal_mark(const Body& body, char separator, const std::string& file) {
  for (const std::string_view cell : body.cells) {
    const std::optional<char> mark = proven_decimal_mark(cell);
    if (mark && read_number(cell, *mark)) return *mark;
  }
  for (std::size_t i = 0; i < body.cells.size(); ++i) {
    const std::string_view cell = body.cells[i];
    if (cell.find_first_of(separator == ';' ? ".," : ",") != std::string_view::npos &&
        read_number(cell, '.')) {
      refuse(file, body.line_of(i),
             std::format("`{}` may have decimals or grouped thousands; add a fourth decimal, or "
                         "leave the grouping out",
                         cell));
    }
  }
  return '.';
}

}  // namespace

NumberTable read_columns(std::string_view text, const std::string& file,
                         const std::vector<std::string>& names) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(std::format("{} is not UTF-8 text; save it as \"CSV UTF-8\"", file));
  }
  Header header = find_header(text, file, names);
  const Body body = read_body(header, file);
  // A lone column shows no separator, and so gives no reason to doubt a point.
  const char mark =
      decimal_mark(body, header.cells.size() > 1 ? header.rest.separator() : ',', file);

  NumberTable table{.values = Matrix<double>(body.lines.size(), names.size()), .lines = body.lines};
  for (const std::string_view cell : header.cells) table.header.push_back(column_name(cell));
  for (std::size_t i = 0; i < body.cells.size(); ++i) {
    const std::string_view cell = body.cells[i];
    const std::string& name = names[i % names.size()];
    const std::optional<double> number = read_number(cell, mark);
    if (number) {
      table.values.values()[i] = *number;
    } else if (cell.empty()) {
      refuse(file, body.line_of(i), std::format("{} is empty", name));
    } else if (read_number(cell, mark == '.' ? ',' : '.')) {
      refuse(file, body.line_of(i),
             std::format("{} is `{}`, but other numbers have `{}` as their decimal mark", name,
                         cell, mark));
    } else {
      refuse(file, body.line_of(i), std::format("{} is `{}`, not a finite number", name, cell));
    }
  }
  return table;
}

}  // namespace ensgen::store
