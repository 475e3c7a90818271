#include "store/csv_reader.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "store/csv_cells.hpp"

namespace ensgen::store {
namespace {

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
  for (const char separator : separators) {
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

}  // namespace

NumberTable read_columns(std::string_view text, const std::string& file,
                         const std::vector<std::string>& names) {
  require_narrow_text(text, file);
  Header header = find_header(text, file, names);
  const Body body = read_body(header, file);
  const char separator = header.cells.size() > 1 ? header.rest.separator() : ',';
  NumberTable table{.values = numbers_of(body, names, separator, file), .lines = body.lines};
  for (const std::string_view cell : header.cells) table.header.push_back(column_name(cell));
  return table;
}

}  // namespace ensgen::store
