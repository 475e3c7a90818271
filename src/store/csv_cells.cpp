#include "store/csv_cells.hpp"

#include <algorithm>
#include <format>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "store/number_style.hpp"

namespace ensgen::store {
namespace {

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

bool Splitter::next(Cells& cells) {
  cells.clear();
  while (cells.empty() && !rest_.empty()) {
    line_ = next_line_;
    while (take_cell(cells)) {
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
  }
  return !cells.empty();
}

bool Splitter::separates(char letter) const {
  return letter == separator_ || (separator_ == ' ' && letter == '\t');
}

bool Splitter::ends_cell(char letter) const {
  return separates(letter) || letter == '\n' || letter == '\r';
}

/// Past the closing quote, or 0 if the cell is not quoted.
std::size_t Splitter::skip_quotes() {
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

/// Returns whether the row goes on.
bool Splitter::take_cell(Cells& cells) {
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

void refuse(const std::string& file, std::size_t line, const std::string& why) {
  throw InputError(std::format("{}:{}: {}", file, line, why));
}

std::string column_name(std::string_view cell) {
  if (cell.starts_with('#')) cell.remove_prefix(1);
  return folded(trimmed(cell.substr(0, cell.find_first_of("(["))));
}

void require_narrow_text(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(std::format("{} is not UTF-8 text; save it as \"CSV UTF-8\"", file));
  }
}

Matrix<double> numbers_of(const Body& body, const std::vector<std::string>& names, char separator,
                          const std::string& file) {
  const char mark = decimal_mark(body, separator, file);
  Matrix<double> values(body.lines.size(), names.size());
  for (std::size_t i = 0; i < body.cells.size(); ++i) {
    const std::string_view cell = body.cells[i];
    const std::string& name = names[i % names.size()];
    const std::optional<double> number = read_number(cell, mark);
    if (number) {
      values.values()[i] = *number;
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
  return values;
}

}  // namespace ensgen::store
