#pragma once

#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "core/tick.hpp"
#include "store/files.hpp"

namespace ensgen::store {

/// A file that gives one process the right to write, on any file system. It names its owner, who
/// holds flock(2) on it and rewrites it every second. A dead owner on this host is known at once by
/// the free flock. Some file systems have none, or one for each host; so any other owner counts as
/// dead after some seconds of silence.
class Lock {
 public:
  /// Throws InputError if another process has it, and std::system_error if it cannot be written.
  explicit Lock(std::filesystem::path path, double silence = 10);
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

}  // namespace ensgen::store
