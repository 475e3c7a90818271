#include "store/csv_reader.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "store/csv_cells.hpp"
#include "store/number_style.hpp"

namespace ensgen::store {
namespace {

using Positions = std::unordered_multimap<std::string, std::size_t>;

Positions places_of(const Cells& cells) {
  Positions places;
  for (std::size_t i = 0; i < cells.size(); ++i) places.emplace(column_name(cells[i]), i);
  return places;
}

std::vector<std::size_t> columns_of(const std::vector<std::string>& names, const Positions& places,
                                    const std::string& file, std::size_t line) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (places.count(column_name(name)) > 1) refuse(file, line, "two columns are named " + name);
    columns.push_back(places.find(column_name(name))->second);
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
  require_narrow_text(text, file);
  std::vector<std::string> fewest_missing = names;
  std::size_t best_line = 0;
  for (const char separator : separators) {
    Header header{Splitter(text, separator)};
    for (std::size_t row = 0; row < most_title_rows && header.rest.next(header.cells); ++row) {
      if (separator == ' ' && header.cells.front() == "#") header.cells.erase(header.cells.begin());
      const Positions places = places_of(header.cells);
      std::vector<std::string> missing = names;
      std::erase_if(missing,
                    [&](const std::string& name) { return places.contains(column_name(name)); });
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

Body read_body(Header& header, const std::string& file) {
  Body body;
  for (Cells cells; header.rest.next(cells);) {
    if (is_comment(cells) || cells == header.cells) continue;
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

NumberTable table_of(Header& header, const std::string& file) {
  std::vector<std::string> names;
  names.reserve(header.columns.size());
  for (const std::size_t column : header.columns) names.emplace_back(header.cells[column]);
  const Body body = read_body(header, file);
  const char separator = header.cells.size() > 1 ? header.rest.separator() : ',';
  NumberTable table{.values = numbers_of(body, names, separator, file), .lines = body.lines};
  for (const std::string_view cell : header.cells) table.header.push_back(column_name(cell));
  return table;
}

}  // namespace

NumberTable read_columns(std::string_view text, const std::string& file,
                         const std::vector<std::string>& names) {
  Header header = find_header(text, file, names);
  return table_of(header, file);
}

NumberTable read_all_columns(std::string_view text, const std::string& file,
                             const std::vector<std::string>& names) {
  const std::set<std::string> labels{"",       "id",        "index",     "row",       "run",
                                     "case",   "no.",       "sample",    "eval-id",   "%eval-id",
                                     "run-id", "sample-id", "interface", "unnamed: 0"};
  Header header = find_header(text, file, names);
  const std::set<std::size_t> named(header.columns.begin(), header.columns.end());
  std::set<std::size_t> numeric;
  Splitter rows = header.rest;
  for (Cells cells; numeric.size() < header.cells.size() && rows.next(cells);) {
    for (std::size_t i = 0; i < cells.size() && !is_comment(cells); ++i) {
      if (!numeric.contains(i) && (read_number(cells[i], '.') || read_number(cells[i], ',')))
        numeric.insert(i);
    }
  }
  std::vector<std::string> others;
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    if (named.contains(i) || !numeric.contains(i) || labels.contains(column_name(header.cells[i])))
      continue;
    header.columns.push_back(i);
    others.emplace_back(header.cells[i]);
  }
  NumberTable table = table_of(header, file);
  table.others = std::move(others);
  return table;
}

}  // namespace ensgen::store
