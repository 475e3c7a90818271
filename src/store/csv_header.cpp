#include "store/csv_header.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <boost/algorithm/string/replace.hpp>

#include "core/format.hpp"
#include "core/ranges.hpp"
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
    if (joined.empty() || !has_units || (!is_unit && open_brackets(joined.back()) <= 0))
      joined.push_back(cell);
    joined.back() = {joined.back().begin(), cell.end()};
  }
  if (is_marked(row) && !joined.empty()) {
    std::string_view& first = joined.front();
    first = trimmed(first.substr(std::min(first.find_first_not_of(comment_marks), first.size())));
    if (first.empty() && joined.size() > width) joined.erase(joined.begin());
  }
  return mapped(joined, text_of);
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
  const std::string_view own = header.rows.text();
  // R and pandas have no name for their column of row names.
  const bool has_row_names =
      rows.next(first) && layout.width == header.names.size() + 1 &&
      ((own.starts_with('"') && rows.text().starts_with('"')) ||
       (layout.separator == ' ' && own.starts_with(' ') && rows.text().starts_with("0 ")));
  if (has_row_names) {
    header.names.emplace(header.names.begin());
  } else if (header.names.size() == 1 && !trimmed(own).ends_with(',') &&
             (layout.separator == ',' || layout.separator == ' ')) {
    header.rows.set_separator(no_separator);  // The comma or blank is within a number.
  }
}

/// A row that has some of the wanted names.
struct Candidate {
  Header header;
  std::vector<std::size_t> columns;
  /// The names that it has; whether it is as wide as the numbers; and then whether it has their
  /// separator, or else is no comment.
  std::tuple<std::size_t, bool, bool> merit{1, false, false};

  bool is_whole(std::size_t wanted) const { return columns.size() == wanted && std::get<1>(merit); }
};

/// As `W/mK` and `[K]` are, and no name is.
bool has_units(const Names& names) {
  return std::ranges::any_of(names, [](const std::string& name) {
    const std::string stem = stem_of(name);
    return stem.empty() != name.empty() || stem == "-" ||
           stem.find_first_of("/^%") != std::string::npos || stem.starts_with("°");
  });
}

/// A title, a remark or a row of units may have the names too. Of two rows that are equally likely
/// the later wins, if they agree on the columns.
void consider(Candidate next, Candidate& best, std::size_t wanted, const std::string& file) {
  if (next.merit < best.merit) return;
  if (next.merit == best.merit && best.is_whole(wanted) &&
      next.header.rows.line() > best.header.rows.line()) {
    if (has_units(next.header.names)) return;
    if (next.columns != best.columns) {
      refuse(file, next.header.rows.line(),
             formatted("this row and that on line {} could both be the header, with `{}` in "
                       "different columns; delete one",
                       best.header.rows.line(),
                       next.header.names[*std::ranges::mismatch(next.columns, best.columns).in1]));
    }
  }
  best = std::move(next);
}

Candidate best_row(std::string_view text, const std::string& file,
                   std::span<const std::string> wanted, const Layout& layout) {
  constexpr std::size_t sampled_rows = 200;
  Splitter rows(text, layout.separator);
  Candidate best{{.rows = rows}};
  Cells cells;
  for (std::size_t row = 0; row < sampled_rows && rows.next(cells); ++row) {
    const auto holds_value = [&](std::size_t j) { return j < cells.size() && is_value(cells[j]); };
    if (best.columns.size() == wanted.size() && !is_comment(cells) &&
        std::ranges::any_of(best.columns, holds_value))
      break;
    const std::vector<Names> readings = readings_of(rows.text(), layout);
    for (const Names& names : readings) {
      Candidate next{{names, rows}};
      for (const auto& columns : match_columns(wanted, next.header.names)) {
        if (!columns.empty()) next.columns.push_back(columns[0]);
      }
      const bool fits = next.header.names.size() == layout.width;
      next.merit = {next.columns.size(), fits,
                    fits ? &names == &readings.back() : !is_comment(cells)};
      consider(std::move(next), best, wanted.size(), file);
    }
  }
  return best;
}

[[noreturn]] void refuse_without_header(std::string_view text, const std::string& file,
                                        std::span<const std::string> wanted, const Layout& layout) {
  std::string other;
  Splitter rows(text, layout.separator);
  for (Cells cells; other.empty() && rows.next(cells);) {
    if (cells.size() == layout.width && std::ranges::none_of(cells, is_value))
      other =
          "; one has " + listed(abridged(names_in(rows.text(), layout.separator, layout.width)));
  }
  require_utf8(other, file);
  throw input_error("{}: no header row names the columns {}{}", file, listed(abridged(wanted)),
                    other);
}

}  // namespace

std::string text_of(std::string_view cell) {
  if (cell.starts_with('\'') && cell.find_first_of("=+-@", 1) == 1) cell.remove_prefix(1);
  return boost::replace_all_copy(std::string(cell), "\"\"", "\"");
}

Header find_header(std::string_view text, const std::string& file,
                   std::span<const std::string> wanted) {
  Layout layout = layout_of(text, file);
  Candidate best = best_row(text, file, wanted, layout);
  // Commas or blanks within one column's cells can be mistaken for the separator. Another separator
  // is accepted only if it gives a header with every wanted name and the rows' width.
  for (const Layout& other :
       best.columns.empty() ? other_layouts(text, layout) : std::vector<Layout>()) {
    if (Candidate found = best_row(text, file, wanted, other); found.is_whole(wanted.size())) {
      std::tie(best, layout) = std::pair(std::move(found), other);
      break;
    }
  }
  if (best.columns.empty()) refuse_without_header(text, file, wanted, layout);
  align(best.header, layout);
  return std::move(best.header);
}

bool reorders(std::string_view row, const Header& header) {
  const Names names = names_in(row, header.rows.separator(), header.names.size());
  return names != header.names && std::ranges::is_permutation(names, header.names);
}

}  // namespace ensgen::store
