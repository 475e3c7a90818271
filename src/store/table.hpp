#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace ensgen::store {

struct Column {
  std::string name;
  std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<double>> cells;
};

/// The column of what `get` gives for each row.
template <class Row, class Get>
Column column_of(std::string name, const std::vector<Row>& rows, const Get& get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, const Row&>>> cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) cells.push_back(std::invoke(get, row));
  return {std::move(name), std::move(cells)};
}

/// Columns of equal length.
using Table = std::vector<Column>;

/// Numbers have the fewest digits that read back exactly. Texts are quoted where they need it, and
/// one that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(const std::filesystem::path& path, const Table& table);

}  // namespace ensgen::store
