#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/record.hpp"
#include "store/table.hpp"

namespace HighFive {  // NOLINT(readability-identifier-naming)
class File;
}

namespace ensgen::store {

/// A matrix too large to hold, given row by row.
struct Rows {
  std::size_t count;
  std::size_t columns;
  std::function<std::vector<double>(std::size_t row)> row;
};

/// Fills a new HDF5 file. Groups are made as needed, and "" is the root.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(HighFive::File& file) : file_(&file) {}

  /// Arrays become datasets; single numbers and texts become attributes.
  void write(const std::string& group, const Record& record);
  /// A dataset for each column.
  void write(const std::string& group, const Table& table);
  void write(const std::string& dataset, const Rows& rows);
  void write(const std::string& dataset, const Matrix<int>& indices);

  /// Makes each row of a matrix in another file of this folder a virtual dataset: MATRIX/0,
  /// MATRIX/1 and so on.
  void link_rows(const std::string& file, const std::string& matrix, std::size_t rows,
                 std::size_t columns);

 private:
  HighFive::File* file_;
};

/// Publishes a file with the attribute `format_version` and whatever `fill` writes.
void write_hdf5(const std::filesystem::path& path, const std::function<void(Hdf5Writer&)>& fill);

std::string hdf5_version();

}  // namespace ensgen::store
