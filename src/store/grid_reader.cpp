#include "store/grid_reader.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "algebra/dense.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"
#include "store/csv_cells.hpp"
#include "store/files.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::store {
namespace {

struct GridRow {
  Cells cells;
  std::size_t line;
};

std::vector<GridRow> rows_of(std::string_view text, char separator) {
  std::vector<GridRow> rows;
  Splitter splitter(text, separator);
  for (Cells cells; splitter.next(cells);) {
    if (!is_comment(cells)) rows.push_back({cells, splitter.line()});
  }
  return rows;
}

/// "0,015" is a decimal, since no whole number starts with 0.
char separator_of(std::string_view text, const std::string& file) {
  const auto [separator, width] = layout_of(text, file);
  if ((separator != ',' && separator != no_separator) || width > 2) return separator;

  std::vector<GridRow> rows = rows_of(text, ',');
  std::erase_if(rows, [](const GridRow& row) { return !is_value(row.cells.front()); });
  const auto is_split_decimal = [](const GridRow& row) {
    return row.cells.size() <= 2 && is_number(row.cells.front()) &&
           std::ranges::none_of(row.cells, [](auto cell) { return cell.contains('.'); });
  };
  if (!std::ranges::all_of(rows, is_split_decimal)) return separator;
  bool all_below_one = true;
  bool any_long = false;
  for (const auto& [cells, line] : rows) {
    const bool is_long = cells.size() == 2 && cells[1].size() > 1;
    if (is_long && cells[1].front() == '0') return no_separator;
    all_below_one &= cells[0] == "0";
    any_long |= is_long;
  }
  if (all_below_one && any_long) {
    refuse(file, rows.front().line,
           "this may be two columns, or one with decimal commas; write the numbers with points");
  }
  return ',';
}

/// 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(std::span<const std::string_view> cells, std::size_t from) {
  return std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(from++); });
}

std::string column_name(std::string_view cell) {
  return stem_of(trimmed(cell.substr(cell.starts_with('#') ? 1 : 0)));
}

bool names_labels(std::string_view cell) {
  constexpr std::array names{"index", "id", "row", "x", "y"};
  return std::ranges::contains(names, column_name(cell));
}

bool is_total(std::string_view cell) {
  return column_name(cell) == "total" || column_name(cell) == "sum";
}

/// Drops the rows above the grid. Returns whether the last of them shows a column of row labels.
bool drop_heading(std::vector<GridRow>& rows, const std::string& file) {
  const std::size_t width = rows.back().cells.size();
  const auto is_heading = [&](const GridRow& row) {
    const std::string_view corner = row.cells.front();
    const auto rest = std::span(row.cells).subspan(1);
    if (is_value(corner)) return false;
    return std::ranges::none_of(rest, is_value) || row.cells.size() + 1 < width ||
           names_labels(corner) ||
           (corner.empty() && (counts_up(rest, 0) || counts_up(rest, 1)) &&
            !rows.back().cells.front().empty());
  };
  const auto first = std::ranges::find_if_not(rows, is_heading);
  if (first == rows.begin()) return false;
  const auto [header, line] = *std::prev(first);
  if (std::ranges::any_of(header, is_total) && header.size() + 1 >= width && width > 1)
    refuse(file, line, "a column of totals would count as masses; delete it");
  rows.erase(rows.begin(), first);
  if (header.size() == width && width > 1 && column_name(header[0]) == "x" &&
      column_name(header[1]) == "y") {
    refuse(file, line, "this is a list of points, but a grid has a row of masses for each y");
  }
  const Cells column = mapped(rows, [](const GridRow& row) { return row.cells.front(); });
  const bool numbered = column.size() > 1 && (counts_up(column, 0) || counts_up(column, 1));
  // R leaves the labels' column out of the header.
  if (header.size() + 1 == width) return numbered && width > 2;
  return header.size() == width &&
         (header[0].empty() || names_labels(header[0]) || (numbered && column.size() > 2));
}

/// pandas and spreadsheets number the columns so.
void refuse_numbered_header(const std::vector<GridRow>& rows, const std::string& file) {
  const auto top = std::span(rows[0].cells).subspan(is_value(rows[0].cells[0]) ? 0 : 1);
  const bool from_zero = counts_up(top, 0);
  if (rows.size() < 2 || top.empty() || !(from_zero || counts_up(top, 1))) return;
  const auto any_below = [&](const auto& test) {
    return std::any_of(rows.begin() + 1, rows.end(),
                       [&](const GridRow& row) { return std::ranges::any_of(row.cells, test); });
  };
  const auto has_fraction = [](auto cell) { return cell.find_first_of(".,e") != cell.npos; };
  const bool other_style = any_below([](auto cell) { return cell.ends_with(".0"); }) ||
                           (top.size() > 1 && !any_below(std::not_fn(has_fraction)));
  if (other_style || (from_zero && top.size() > 2 && !counts_up(rows[1].cells, top.size()))) {
    refuse(file, rows[0].line,
           "numbers that count up may be masses or a header; delete the row, or write them as 1.0");
  }
}

/// Whether the first row, and no other, rises or falls in equal steps, as coordinates do.
bool starts_with_an_axis(const Matrix<double>& grid) {
  const auto is_axis = [&](std::size_t i) {
    const std::span<const double> row = grid.row(i);
    const double step = (row.back() - row.front()) / to_real(row.size() - 1);
    const auto is_uneven = [&](double a, double b) {
      return std::abs(b - a - step) >= 1e-3 * std::abs(step);
    };
    return std::ranges::adjacent_find(row, is_uneven) == row.end();
  };
  if (grid.rows() < 2 || grid.columns() < 4 || !is_axis(0)) return false;
  return std::ranges::none_of(std::views::iota(std::size_t{1}, grid.rows()), is_axis);
}

}  // namespace

Matrix<double> read_grid(std::string_view text, const std::string& file) {
  const char separator = separator_of(text, file);
  std::vector<GridRow> rows = rows_of(text, separator);
  const std::size_t all_rows = rows.size();
  bool labelled = !rows.empty() && drop_heading(rows, file);
  if (rows.empty()) throw InputError(file + " is empty: it has no row of numbers");
  refuse_numbered_header(rows, file);

  const std::size_t width = rows.front().cells.size();
  labelled |=
      std::ranges::none_of(rows, [](const GridRow& row) { return is_value(row.cells.front()); }) &&
      rows.size() > 1;
  const std::size_t skipped = labelled && width > 1 ? 1 : 0;
  std::optional<char> mark;
  for (const auto& [cells, line] : rows) {
    if (cells.size() != width) {
      refuse(file, line,
             formatted("this row has {} cells, but that on line {} has {}", cells.size(),
                       rows.front().line, width));
    }
    if (is_total(cells[0])) refuse(file, line, "a row of totals would count as masses; delete it");
    for (std::size_t j = skipped; j < width && !mark; ++j) mark = decimal_mark_in(cells[j]);
  }
  const std::vector<std::string> names = numbered("column ", width);
  Matrix<double> grid(rows.size(), width - skipped);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = skipped; j < width; ++j)
      grid(i, j - skipped) =
          number_in(rows[i].cells[j], mark, separator == ';', {&file, rows[i].line, names[j]});
  }
  if (rows.size() == all_rows && starts_with_an_axis(grid))
    refuse(file, rows[0].line,
           "this row may be masses or coordinates; delete it, or put a row of names above it");
  if (skipped == 0 && starts_with_an_axis(algebra::transpose_of(grid))) {
    refuse(file, rows[0].line,
           "the first column may be masses or coordinates; name it y in a header if it is "
           "coordinates, and else put a column of labels before it");
  }
  return grid;
}

Matrix<double> read_grid_file(const std::string& name) {
  const std::size_t colon = name.rfind(':');
  if (colon != std::string::npos && is_hdf5_name(name.substr(0, colon))) {
    return Hdf5Reader(name.substr(0, colon)).grid(name.substr(colon + 1));
  }
  if (!is_hdf5_name(name)) return read_grid(read_text(name), name);
  const Hdf5Reader file(name);
  std::vector<std::string> datasets = file.datasets("");
  if (datasets.size() == 1) return file.grid(datasets.front());
  if (datasets.empty()) throw InputError(name + " is empty: it has no dataset");
  datasets.resize(std::min<std::size_t>(datasets.size(), 8));
  throw input_error("{} has several datasets, such as {}; name one as {}:{}", name,
                    listed(datasets), name, datasets.front());
}

}  // namespace ensgen::store
