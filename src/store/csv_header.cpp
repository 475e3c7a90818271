#include "store/csv_header.hpp"

#include <algorithm>
#include <format>
#include <tuple>
#include <utility>

#include <boost/algorithm/string/replace.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"

namespace ensgen::store {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view comment_marks = "#%";

bool is_marked(std::string_view row) { return trimmed(row).find_first_of(comment_marks) == 0; }

std::ptrdiff_t open_brackets(std::string_view text) {
  const auto count = [&](char letter) { return std::ranges::count(text, letter); };
  return count('(') + count('[') - count(')') - count(']');
}

/// A unit in brackets belongs to the name before it, whatever separators it holds. The mark that
/// starts a header is no part of a name, and no column unless the rows are wide enough for it.
Names names_in(std::string_view row, char separator, std::size_t width) {
  Cells cells;
  Splitter(row, separator).next(cells);
  const bool has_units = open_brackets(row) == 0;
  Cells joined;
  for (const std::string_view cell : cells) {
    const bool is_unit = separator == ' ' && cell.find_first_of("([") == 0;
    if (joined.empty() || !has_units || !(is_unit || open_brackets(joined.back()) > 0))
      joined.push_back(cell);
    joined.back() = {joined.back().begin(), cell.end()};
  }
  if (is_marked(row) && !joined.empty()) {
    std::string_view& first = joined.front();
    first = trimmed(first.substr(std::min(first.find_first_not_of(comment_marks), first.size())));
    if (first.empty() && joined.size() > width) joined.erase(joined.begin());
  }
  Names names;
  std::ranges::transform(joined, back_inserter(names), text_of);
  return names;
}

/// A header may have another separator than its rows. NumPy writes any text after its `#`, and
/// names with blanks between them often head numbers with tabs. The rows' own comes last.
std::vector<Names> readings_of(std::string_view row, const Layout& layout) {
  std::vector<Names> readings;
  for (const char other : separators) {
    const bool may_differ = is_marked(row) || (other == ' ' && layout.separator == '\t');
    if (other == layout.separator || !may_differ) continue;
    if (Names names = names_in(row, other, 0); names.size() == layout.width)
      readings.push_back(std::move(names));
  }
  readings.push_back(names_in(row, layout.separator, layout.width));
  return readings;
}

/// Settles what only the header and the first row together can show.
void align(Header& header, const Layout& layout) {
  Splitter rows = header.rows;
  Cells first;
  if (rows.next(first) && layout.width == header.names.size() + 1 &&
      rows.text().starts_with("\"1\"") && !rows.text().ends_with('"')) {
    header.names.emplace(header.names.begin());  // R has no name for its column of row names.
  } else if (header.names.size() == 1 && !trimmed(header.rows.text()).ends_with(',') &&
             (layout.separator == ',' || layout.separator == ' ')) {
    header.rows.set_separator(no_separator);  // The comma or blank is within a number.
  }
}

}  // namespace

std::string text_of(std::string_view cell) {
  if (cell.starts_with('\'') && cell.find_first_of("=+-@", 1) == 1) cell.remove_prefix(1);
  return boost::replace_all_copy(std::string(cell), "\"\"", "\"");
}

Header find_header(std::string_view text, const std::string& file,
                   std::span<const std::string> wanted) {
  constexpr std::size_t most_rows = 200;
  const Layout layout = layout_of(text, file);
  Splitter rows(text, layout.separator);
  Header header{.rows = rows};
  std::vector<std::size_t> found;
  // A title or a remark may have the names too. So a row as wide as the numbers wins, then one that
  // is no comment, and then the last.
  std::tuple best{std::size_t{1}, false, false};
  std::string likeliest;
  Cells cells;
  for (std::size_t row = 0; row < most_rows && rows.next(cells); ++row) {
    const auto holds_value = [&](std::size_t j) { return j < cells.size() && is_value(cells[j]); };
    if (found.size() == wanted.size() && !is_comment(cells) &&
        std::ranges::any_of(found, holds_value)) {
      break;
    }
    if (cells.size() == layout.width && std::ranges::none_of(cells, is_value) && likeliest.empty())
      likeliest = rows.text();
    for (Names& names : readings_of(rows.text(), layout)) {
      std::vector<std::size_t> own;
      for (const auto& columns : match_columns(wanted, names)) {
        if (!columns.empty()) own.push_back(columns[0]);
      }
      const bool fits = names.size() == layout.width;
      const std::tuple merit{own.size(), fits, fits || !is_comment(cells)};
      if (merit < best) continue;
      best = merit;
      found = std::move(own);
      header = {std::move(names), rows};
    }
  }
  if (found.empty()) {
    require_utf8(likeliest, file);
    throw InputError(std::format(
        "{}: no header row names the columns {}{}", file, listed(abridged(wanted)),
        likeliest.empty() ? ""
                          : "; one has " + listed(abridged(names_in(likeliest, layout.separator,
                                                                    layout.width)))));
  }
  align(header, layout);
  return header;
}

}  // namespace ensgen::store
