#include "store/csv_reader.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"

namespace ensgen::store {
namespace {

enum class RowKind : std::uint8_t {
  data,
  comment,
  marked,   // a `#` and a number: a row that is commented out, or a label such as #7
  tagged,   // a `#` and a word: likewise, or a label such as #ff0000
  words,    // no number: units, or a failed sample
  remark,   // one cell of words
  ruler,    // ---- ----
  total,    // by its label
  summary,  // likewise a mean or an extreme, which may also be the name of a sample
};

struct Row {
  std::size_t line;
  RowKind kind;
};

/// As in `1.5 m` or `<0.1`, but not in `m2`, `s^-1` or `1/s`.
bool holds_a_number(std::string_view cell) {
  if (cell.starts_with('[') || cell == "(1)") return false;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (std::isdigit(static_cast<unsigned char>(cell[i])) == 0 || cell.substr(i).starts_with("1/"))
      continue;
    const std::size_t before = cell.substr(0, i).find_last_not_of("0123456789^*-");
    if (before == std::string::npos || std::isalpha(static_cast<unsigned char>(cell[before])) == 0)
      return true;
  }
  return false;
}

/// `labels` tells whether a column may hold them.
template <class Test>
RowKind kind_of(const Cells& cells, std::string_view text, const Test& labels) {
  using enum RowKind;
  if (std::ranges::none_of(cells, is_value)) {
    if (text.find_first_not_of("-=_:+|`,; \t") == std::string::npos) return ruler;
    if (cells[0].starts_with('#')) return comment;
    if (std::ranges::any_of(cells, holds_a_number)) return data;
    return cells.size() == 1 ? remark : words;
  }
  const auto label = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (is_value(*label)) return data;
  if (label->find_first_of("#%") == 0)
    return is_comment(cells) || is_value(label->substr(1)) ? marked : tagged;
  if (!labels(label - cells.begin())) return data;
  static const std::set<std::string> totals{"total",    "totals", "grandtotal",
                                            "subtotal", "sum",    "all"};
  static const std::set<std::string> summaries{
      "mean", "average",           "avg",      "median", "std", "stdev",   "stddev",
      "sd",   "standarddeviation", "variance", "min",    "max", "minimum", "maximum",
      "count"};
  std::string word = folded(*label);
  std::erase_if(word, [](char letter) { return std::string_view(" .:-").contains(letter); });
  if (totals.contains(word)) return total;
  return summaries.contains(word) ? summary : data;
}

/// Without comments, rulers and repeats of the header.
std::vector<Row> rows_below(const Header& header, std::span<const std::size_t> wanted,
                            const std::string& file) {
  using enum RowKind;
  const auto labels = [&](std::size_t column) { return !std::ranges::contains(wanted, column); };
  const std::size_t width = header.names.size();
  std::vector<Row> all;
  Splitter rows = header.rows;
  for (Cells cells; rows.next(cells);) {
    if (trimmed(rows.text()) == trimmed(header.rows.text())) continue;
    const bool has_value = std::ranges::any_of(cells, is_value);
    if (!has_value && reorders(rows.text(), header))
      refuse(file, rows.line(), "this row repeats the header with its columns in another order");
    const RowKind kind = kind_of(cells, rows.text(), labels);
    const bool is_short = cells.size() < width;
    if (kind == comment || (is_comment(cells) && (is_short || !has_value)) ||
        (kind == ruler && is_short && cells.size() == 1))
      continue;
    // In a lone column, a remark is a sample that went wrong.
    all.push_back({rows.line(), kind == remark && width == 1 ? words : kind});
  }
  return all;
}

}  // namespace

TextTable::TextTable(std::string_view text, std::string file, std::span<const std::string> wanted)
    : file_(std::move(file)),
      header_(find_header(text, file_, wanted)),
      wanted_(find(wanted)),
      columns_(header_.names.size()) {
  choose_rows();
  if (lines_.empty()) throw input_error("{}: no rows follow the header", file_);
  for_each_row([&](const Cells& cells, std::size_t) { learn_from(cells); });
  Splitter rows = header_.rows;
  Cells first;
  while (rows.next(first) && rows.line() < lines_.front()) {
  }
  refuse_possible_units(first);
  refuse_counted_decimals();
}

std::vector<std::size_t> TextTable::find(std::span<const std::string> names) const {
  return find_columns(names, header_.names, formatted("{}:{}", file_, header_.rows.line()));
}

void TextTable::choose_rows() {
  using enum RowKind;
  const std::vector<Row> all = rows_below(header_, wanted_, file_);
  std::map<std::string, std::vector<std::string>> passed_over;  // lines, by the reason
  const auto pass_over = [&](const Row& row, const char* reason) {
    if (row.kind != ruler) passed_over[reason].push_back(std::to_string(row.line));
  };
  const auto is_one_of = [](const Row& row, std::initializer_list<RowKind> kinds) {
    return std::ranges::contains(kinds, row.kind);
  };
  constexpr std::ptrdiff_t most_heading_rows = 3;
  auto first = all.begin();
  for (; first < all.end() && first - all.begin() < most_heading_rows &&
         is_one_of(*first, {words, remark, ruler});
       ++first) {
    pass_over(*first, "units or headings");
  }
  auto end = all.end();
  for (; end > first && is_one_of(end[-1], {remark, ruler, total}); --end)
    pass_over(end[-1], end[-1].kind == total ? "totals" : "remarks");
  const auto count = [&](RowKind kind) { return std::ranges::count(first, end, kind, &Row::kind); };
  const std::ptrdiff_t samples = count(data);
  for (const Row& row : std::span(first, end)) {
    if (row.kind == tagged && samples > 0)
      refuse(file_, row.line,
             "this row may be commented out or have a label; delete it, or its `#`");
    if (is_one_of(row, {total, summary})) summaries_.push_back(row.line);
    row.kind == marked&& samples > 0 ? pass_over(row, "comments") : lines_.push_back(row.line);
  }
  for (const auto& [reason, lines] : passed_over) {
    notes_.push_back(formatted("{}: these lines are taken for {}, and left out: {}.", file_, reason,
                               listed(abridged(lines))));
  }
}

/// Each row comes with as many cells as the header has.
template <class Visit>
void TextTable::for_each_row(const Visit& visit) const {
  Splitter rows = header_.rows;
  Cells cells;
  for (std::size_t row = 0; row < lines_.size() && rows.next(cells);) {
    if (rows.line() != lines_[row]) continue;
    // With blanks as separators, a missing cell would shift the later ones unseen.
    if (cells.size() > columns_.size() ||
        (rows.separator() == ' ' && cells.size() < columns_.size())) {
      refuse(
          file_, rows.line(),
          formatted("this row has {} cells, but the header has {}", cells.size(), columns_.size()));
    }
    cells.resize(columns_.size());
    visit(cells, row++);
  }
}

void TextTable::learn_from(const Cells& cells) {
  for (std::size_t j = 0; j < cells.size(); ++j) {
    ColumnFacts& column = columns_[j];
    column.has_numbers = column.has_numbers || is_number(cells[j]);
    if (!column.decimal_mark) column.decimal_mark = decimal_mark_in(cells[j]);
  }
}

/// The unit of a pure number is often written as 1.
void TextTable::refuse_possible_units(const Cells& first) const {
  bool has_unit = false;
  for (std::size_t j = 0; j < first.size(); ++j) {
    if (is_value(first[j]) && first[j] != "1") return;
    has_unit |= !first[j].empty() && !is_value(first[j]) && has_numbers(j);
  }
  if (!has_unit || !std::ranges::contains(first, "1")) return;
  refuse(file_, lines_.front(),
         "this row has words among its numbers, so it may be a sample or a row of units; mend or "
         "delete it");
}

/// Under one name, `0,15`, `1,20`, `2,35` may be a column of row numbers and one of values.
void TextTable::refuse_counted_decimals() const {
  constexpr std::size_t fewest = 3;
  if (columns_.size() > 1 || lines_.size() < fewest) return;
  bool counts = true;
  for_each_row([&](const Cells& cells, std::size_t row) {
    counts = counts && cells[0].starts_with(formatted("{},", row));
  });
  if (!counts) return;
  refuse(file_, lines_[0],
         "these rows may have decimal commas, or row numbers without a name; name both columns, or "
         "write the numbers with points");
}

void TextTable::refuse_summaries() const {
  // Beyond a dozen, the labels are those of classes, such as low, mean and high.
  constexpr std::size_t most = 12;
  if (!summaries_.empty() && summaries_.size() <= most) {
    refuse(file_, summaries_[0],
           "by its label, this row sums up others; delete it, or give it another label");
  }
  constexpr std::size_t fewest_rows = 5;
  if (lines_.size() < fewest_rows) return;
  const Matrix<double> values = numbers();
  for (std::size_t j = 0; j < values.columns(); ++j) {
    const std::vector<double> column = values.column(j);
    const double sum = std::reduce(column.begin(), column.end() - 1);
    if (std::abs(sum - column.back()) >= 1e-5 * std::abs(sum)) return;
  }
  refuse(file_, lines_.back(),
         "this row is the sum of the others; delete it, or move it up if it is a sample");
}

/// The first of these columns that proves a decimal mark decides. The others may hold dates or
/// versions, so they only show that a mark is a decimal one, and never that it groups thousands.
Matrix<double> TextTable::numbers(std::span<const std::size_t> columns) const {
  std::optional<char> mark;
  for (const std::size_t j : columns) mark = mark ? mark : columns_[j].decimal_mark;
  const auto others_show = [&](char one) {
    return std::ranges::contains(columns_, std::optional(one), &ColumnFacts::decimal_mark);
  };
  const char separator = header_.rows.separator();
  const bool commas = separator != ',' && others_show(',');
  const bool doubts_points = commas || (separator == ';' && !others_show('.'));
  const bool trusts_commas = !mark && commas && !others_show('.');
  Matrix<double> values(lines_.size(), columns.size());
  for_each_row([&](const Cells& cells, std::size_t row) {
    for (std::size_t k = 0; const std::size_t j : columns) {
      const bool has_comma = trusts_commas && cells[j].contains(',');
      values(row, k++) = number_in(cells[j], has_comma ? ',' : mark, doubts_points,
                                   {&file_, lines_[row], names()[j]});
    }
  });
  return values;
}

std::vector<std::string> TextTable::texts(std::size_t column) const {
  std::vector<std::string> all;
  for_each_row([&](const Cells& cells, std::size_t) { all.push_back(text_of(cells[column])); });
  return all;
}

}  // namespace ensgen::store
