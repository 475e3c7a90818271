#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/record.hpp"

namespace HighFive {  // NOLINT(readability-identifier-naming)
class File;
}

namespace ensgen::store {

/// Every failure is an InputError that names the file.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(std::filesystem::path path);
  ~Hdf5Reader();

  bool has(const std::string& path) const;

  std::vector<std::string> texts(const std::string& dataset) const;

  /// The names in a group; none if there is no such group.
  std::vector<std::string> members(const std::string& group) const;

  /// Just the attributes of a group.
  Record attributes(const std::string& group) const;

  /// Everything in and below a group.
  Record read(const std::string& group) const;

  /// The path of every dataset in and below a group.
  std::vector<std::string> datasets(const std::string& group) const;

  /// A dataset of any kind of number, with one or two dimensions beyond those of length 1.
  Matrix<double> grid(const std::string& dataset) const;

  /// Throws if part of a dataset was never written, or lies in a file that is missing. HDF5 would
  /// read zeros there.
  void require_whole(const std::string& dataset) const;

 private:
  template <class Read>
  auto guarded(const Read& read) const;

  std::filesystem::path path_;
  std::unique_ptr<HighFive::File> file_;
};

}  // namespace ensgen::store
