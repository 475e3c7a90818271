#pragma once

#include <filesystem>

#include "core/matrix.hpp"
#include "core/record.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::store {

/// x, y and perhaps z.
Table coordinate_columns(const Matrix<double>& coordinates);

/// Throws InputError unless the name ends in .csv, .h5 or .hdf5, and is no folder's.
void require_output_name(const std::filesystem::path& path);

/// Where an ensemble goes: CSV with a row for each node, or HDF5 with a row for each sample.
class EnsembleFile {
 public:
  explicit EnsembleFile(std::filesystem::path path);

  /// HDF5 is streamed, and takes any parameters and `extra` too. CSV needs the whole ensemble in
  /// memory.
  void write(const Matrix<double>& coordinates, const Rows& solutions, const Rows& parameters,
             const Record& extra) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ensgen::store
