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

/// Columns of equal length.
using Table = std::vector<Column>;

/// Numbers have the fewest digits that read back exactly. Texts are quoted where they need it, and
/// one that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(const std::filesystem::path& path, const Table& table);

}  // namespace ensgen::store
