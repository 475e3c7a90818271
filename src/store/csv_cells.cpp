#include "store/csv_cells.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

#include <boost/locale/encoding_utf.hpp>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/number_style.hpp"

namespace ensgen::store {
namespace {

constexpr std::size_t most_rows = 500;  // that are looked at to find the layout

/// The separator that yields the most numbers. Blanks also cut up remarks and dates, so they must
/// yield a larger share of numbers too, or leave each comma within a number.
/// The flag tells whether the row has any.
std::pair<Layout, bool> layout_of_row(std::string_view row) {
  Layout best{.width = 1};
  std::size_t most = 0;
  std::size_t among = 1;
  Cells cells;
  for (const char separator : separators) {
    Splitter splitter(row, separator);
    if (!splitter.next(cells) || splitter.width_with_empty_cells() == 1) continue;
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(cells, is_number));
    const auto has_no_other_comma = [](auto cell) {
      return is_number(cell) || !cell.contains(',');
    };
    const bool is_better =
        (numbers > most && (separator != ' ' || numbers * among > most * cells.size())) ||
        (best.separator == ',' && std::ranges::all_of(cells, has_no_other_comma));
    if (!is_better && best.separator != no_separator) continue;
    best = {separator, splitter.width_with_empty_cells()};
    most = numbers;
    among = cells.size();
  }
  return {best, most > 0 || is_number(trimmed(row))};
}

}  // namespace

Layout layout_of(std::string_view text, const std::string& file) {
  if (text.contains('\0')) {
    throw input_error("{} is not UTF-8 text, since it has NUL bytes; save it as \"CSV UTF-8\"",
                      file);
  }
  constexpr std::size_t most_bytes = 1U << 20U;
  // The rows of numbers, the last of those, and the last row of any kind.
  using Votes = std::array<std::size_t, 3>;
  std::map<char, Votes> by_separator;
  std::map<std::pair<char, std::size_t>, Votes> by_width;
  std::set<std::size_t> numbers_with_blanks;  // the widths of such rows, where a title is not one
  Splitter rows(text, no_separator);
  Cells whole;
  for (std::size_t row = 0, bytes = 0; row < most_rows && rows.next(whole); ++row) {
    if (is_comment(whole)) continue;
    const auto [layout, has_numbers] = layout_of_row(rows.text());
    for (Votes* votes :
         {&by_separator[layout.separator], &by_width[{layout.separator, layout.width}]}) {
      *votes = {(*votes)[0] + (has_numbers ? 1 : 0), has_numbers ? row : (*votes)[1], row};
    }
    if (layout.separator == ' ' && whole[0].find_first_of("+-.0123456789") == 0)
      numbers_with_blanks.insert(layout.width);
    bytes += has_numbers ? rows.text().size() : 0;
    if (bytes > most_bytes && row > 8) break;
  }
  // Rows of one cell lose a tie, since a row may be cut short.
  if (by_separator.contains(no_separator)) by_separator[no_separator][1] = 0;
  if (by_width.empty()) return {};
  const auto votes = [](const auto& entry) { return entry.second; };
  const char separator = std::ranges::max_element(by_separator, {}, votes)->first;
  const auto own_votes = [&](const auto& entry) {
    return std::pair(entry.first.first == separator, entry.second);
  };
  const std::size_t width = std::ranges::max_element(by_width, {}, own_votes)->first.second;
  const bool mixes_blanks = separator == '\t' && numbers_with_blanks.contains(width);
  return {mixes_blanks ? ' ' : separator, width};
}

std::vector<Layout> other_layouts(std::string_view text, const Layout& usual) {
  std::string_view last;
  Splitter rows(text, usual.separator);
  for (Cells cells; rows.line() < most_rows && rows.next(cells);) {
    if (!is_comment(cells) && std::ranges::any_of(cells, is_number)) last = rows.text();
  }
  std::vector<Layout> layouts;
  for (const char separator : separators) {
    Splitter row(last, separator);
    if (Cells cells; separator != usual.separator && row.next(cells) && cells.size() > 1 &&
                     std::ranges::any_of(cells, is_number))
      layouts.push_back({separator, row.width_with_empty_cells()});
  }
  return layouts;
}

std::string_view trimmed(std::string_view cell) {
  const auto is_plain = [](char letter) { return letter > '"' && letter < '\x7f'; };
  if (!cell.empty() && is_plain(cell.front()) && is_plain(cell.back())) return cell;
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view blank : {" ", "\t", "\"", "\x1a", "\u00a0", "\ufeff"}) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return cell;
}

bool Splitter::next(Cells& cells) {
  cells.clear();
  while (cells.empty() && !rest_.empty()) {
    line_ = next_line_;
    const std::string_view start = rest_;
    while (take_cell(cells)) {
    }
    text_ = start.substr(0, start.size() - rest_.size());
    text_ = text_.substr(0, text_.find_last_not_of("\r\n") + 1);
    width_ = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
  }
  return !cells.empty();
}

bool Splitter::separates(char letter) const {
  return separator_ == ' ' ? letter == ' ' || letter == '\t'
                           : letter == separator_ && letter != '\n';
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

bool is_comment(const Cells& cells) {
  const std::string_view first = cells.front();
  return first.find_first_of("#%") == 0 && (first.size() == 1 || first.find_first_of(" \t") == 1);
}

bool is_number(std::string_view cell) { return read_number(cell, '.') || read_number(cell, ','); }

bool is_value(std::string_view cell) {
  if (cell.find_first_of("+-") == 0) cell.remove_prefix(1);
  if (cell.empty()) return false;
  const bool starts_as_number = std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
  if (starts_as_number && cell.find_first_not_of("0123456789.,eE+-%") == std::string::npos)
    return true;
  const std::string word = folded(cell);
  constexpr std::array stand_ins{"nan",  "inf",  "infinity", "na",   "n/a",   "#n/a",
                                 "null", "none", "error",    "fail", "failed"};
  return is_number(cell) || std::ranges::contains(stand_ins, word) || cell.starts_with("***") ||
         (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
}

std::optional<char> decimal_mark_in(std::string_view cell) {
  const std::optional<char> mark = proven_decimal_mark(cell);
  return mark && read_number(cell, *mark) ? mark : std::nullopt;
}

double number_in(std::string_view cell, std::optional<char> mark, bool doubts_points,
                 const CellPlace& place) {
  const auto& [file, line, name] = place;
  if (const std::optional<double> number = read_number(cell, mark.value_or('.'))) {
    if (mark || cell.find_first_of(doubts_points ? ".," : ",") == std::string_view::npos)
      return *number;
    refuse(*file, line,
           formatted("`{}` may have decimals or grouped thousands; add a fourth decimal, or leave "
                     "the grouping out",
                     cell));
  }
  if (cell.empty()) refuse(*file, line, formatted("{} is empty", name));
  if (mark && is_number(cell)) {
    refuse(*file, line,
           formatted("{} is `{}`, but other numbers have `{}` as their decimal mark", name, cell,
                     *mark));
  }
  refuse(*file, line, formatted("{} is `{:.80}`, not a finite number", name, cell));
}

void require_utf8(std::string_view text, const std::string& place) {
  namespace conv = boost::locale::conv;
  try {
    conv::utf_to_utf<char>(text.data(), text.data() + text.size(), conv::stop);
  } catch (const conv::conversion_error&) {
    throw input_error("{}: `{:.200}` is not UTF-8 text; save the file as UTF-8", place,
                      conv::utf_to_utf<char>(std::string(text)));
  }
}

void refuse(const std::string& file, std::size_t line, const std::string& why) {
  const std::string place = formatted("{}:{}", file, line);
  require_utf8(why, place);
  throw input_error("{}: {}", place, why);
}

}  // namespace ensgen::store
