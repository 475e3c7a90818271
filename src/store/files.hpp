#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <thread>

#include "core/bytes.hpp"
#include "core/tick.hpp"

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

  enum class Locking : std::uint8_t { taken, busy, unsupported };

  /// The lock ends with this process, however that ends.
  Locking try_lock() const;

 private:
  ssize_t checked(ssize_t result) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// A file that gives one process the right to write, on any file system. It names its owner, who
/// holds flock(2) on it and rewrites it every second. A dead owner on this host is known at once by
/// the free flock. Some file systems have none, or one for each host; so any other owner counts as
/// dead after some seconds of silence.
class Lock {
 public:
  /// Throws InputError if another process has it, and std::system_error if it cannot be written.
  explicit Lock(std::filesystem::path path, double silence = 10);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  /// Call it before each write. Throws if this process was frozen for so long that it lost the
  /// lock.
  void confirm();

 private:
  bool try_take();
  bool stays_silent() const;
  void renew();
  void keep_renewing(const std::stop_token& stop);

  std::filesystem::path path_;
  double silence_;
  std::string owner_;
  std::optional<File> file_;
  std::mutex mutex_;
  std::size_t renewals_ = 0;
  Stopwatch since_renewal_;
  std::jthread renewer_;
};

std::string host_name();

bool is_hdf5_name(const std::filesystem::path& path);

/// Throws InputError if the file cannot be read.
std::string read_text(const std::filesystem::path& path);

/// Where `publish` makes the file.
std::filesystem::path partial_name(const std::filesystem::path& path);

/// Has `write` make the file under another name, then renames it. So `path` is at every instant
/// either its old self or complete.
void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write);

void publish_text(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace ensgen::store
