#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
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
  /// From the start to the end, of a pipe too.
  Bytes read_all() const;
  void write(std::size_t offset, std::string_view bytes);
  void truncate(std::size_t size);
  void sync();

  enum class Locking : std::uint8_t { taken, busy, unsupported };

  /// The lock ends with this process, however that ends.
  Locking try_lock() const;

 private:
  ssize_t checked(ssize_t result) const;

  std::filesystem::path path_;
  int descriptor_;
};

std::string host_name();

bool is_hdf5_name(const std::filesystem::path& path);

/// Throws InputError if the file cannot be read.
std::string read_text(const std::filesystem::path& path);

/// Its CRC-32 and its size, for a file of any size.
std::uint64_t checksum_of(const std::filesystem::path& path);

/// Removes what `publish` left of this file when it was killed.
void remove_partials(const std::filesystem::path& path);

/// Has `write` make the file under a name of its own, then renames it. So `path` is at every
/// instant either its old self or complete, however many processes write it.
void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write);

void publish_text(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace ensgen::store
