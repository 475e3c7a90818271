#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace ensgen::store {

struct Column {
  std::string name;
  std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<double>> cells;
};

/// Columns of equal length. Names and texts are the program's own, with no comma or quote.
using Table = std::vector<Column>;

/// Numbers have the fewest digits that read back exactly.
void write_csv(const std::filesystem::path& path, const Table& table);

}  // namespace ensgen::store
