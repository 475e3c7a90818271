#pragma once

#include <filesystem>

#include "core/matrix.hpp"
#include "core/record.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::store {

/// Where the entries of a solution lie, or else what they are called.
struct Places {
  Matrix<double> coordinates;
  std::vector<std::string> names;

  /// x, y and perhaps z; or `output`.
  Table columns() const;
  void write(Hdf5Writer& file) const;
};

/// Throws InputError unless the name ends in .csv, .h5 or .hdf5, and is no folder's.
void require_output_name(const std::filesystem::path& path);

/// Where an ensemble goes: CSV with a row for each node, or HDF5 with a row for each sample.
class EnsembleFile {
 public:
  explicit EnsembleFile(std::filesystem::path path);

  /// HDF5 is streamed, and takes any parameters and `extra` too. CSV needs the whole ensemble in
  /// memory.
  void write(const Places& places, const Rows& solutions, const Rows& parameters,
             const std::vector<std::string>& parameter_names, const Record& extra) const;

  /// The bytes that writing holds.
  double memory(std::size_t samples, std::size_t outputs) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ensgen::store
