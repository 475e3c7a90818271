#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

#include "core/bytes.hpp"

namespace ensgen::store {

/// An open file. Failures throw std::system_error with the path.
class File {
 public:
  /// The flags are those of open(2).
  File(std::filesystem::path path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::size_t size() const { return std::filesystem::file_size(path_); }

  /// Gives fewer bytes only at the end of the file.
  Bytes read(std::size_t offset, std::size_t count) const;
  void write(std::size_t offset, std::string_view bytes);
  void truncate(std::size_t size);
  void sync();

  /// False if another process holds the lock, which ends with that process however it ends. On a
  /// file system without locks, this is always true.
  bool try_lock() const;

 private:
  ssize_t checked(ssize_t result) const;

  std::filesystem::path path_;
  int descriptor_;
};

bool is_hdf5_name(const std::filesystem::path& path);

/// Throws InputError if the file cannot be read.
std::string read_text(const std::filesystem::path& path);

/// Has `write` make the file under another name, then renames it. So `path` is at every instant
/// either its old self or complete.
void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write);

void publish_text(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace ensgen::store
