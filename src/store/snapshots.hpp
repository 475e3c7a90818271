#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "store/ensemble_file.hpp"

namespace ensgen::store {

/// Solves that were done elsewhere, a row each.
struct Snapshots {
  Matrix<double> parameters;
  Matrix<double> solutions;
  Places places;
  /// Sentences on the rows and columns that were left out.
  std::vector<std::string> notes;
};

struct SnapshotSource {
  std::filesystem::path file;
  std::vector<std::string> parameters;
  /// Parameters that never vary, whose columns are no outputs either.
  std::vector<std::string> constants;
  /// By default, all that are neither parameters nor labels.
  std::vector<std::string> outputs;
  /// If not empty, a CSV file with the parameters. Then the other is an ensemble as `solve` writes
  /// it.
  std::filesystem::path parameters_file;
};

/// Every failure is an InputError that names the file.
Snapshots read_snapshots(const SnapshotSource& source);

}  // namespace ensgen::store
