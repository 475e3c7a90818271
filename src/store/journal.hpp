#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/record.hpp"
#include "core/tick.hpp"
#include "store/lock.hpp"

namespace ensgen::store {

/// Finished work, by key, in a file that only grows. An HDF5 file that is killed in mid-write can
/// lose everything; here each entry carries checksums, so a kill or a bad sector costs only the
/// entry that it hits. docs/files.md gives the layout.
///
/// Any thread may read while one appends.
class Journal {
 public:
  /// Opens or creates the file and its folder, and holds its lock. Throws InputError if that is
  /// impossible, if another run has it, or if it is some other kind of file.
  explicit Journal(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  /// What its keys and records mean. It is the present one, unless the file is older.
  int format() const { return format_; }

  std::size_t size() const;
  /// In the order in which they were last written.
  std::vector<std::string> keys() const;
  bool contains(const std::string& key) const;
  Record read(const std::string& key) const;

  /// Takes an encoded Record, which replaces any earlier one under that key.
  void append(const std::string& key, std::string_view record);

  /// Makes what is appended safe from a loss of power. `append` does so every few seconds.
  void sync();

  // The state of an unfinished task. Each is a file of its own beside the journal, which the next
  // one replaces and `append` removes.
  void save_checkpoint(const std::string& key, std::string_view state);
  bool has_checkpoint(const std::string& key) const;
  /// Empty if it is missing or damaged.
  Bytes checkpoint(const std::string& key) const;

  /// Takes an entry or a checkpoint's states. It may change them, and gives their new key, or none
  /// to drop them.
  using Convert = std::function<std::optional<std::string>(const std::string& key, Record& record)>;

  /// Replaces the file by one of the present format, with these entries and then the converted
  /// ones. After a kill, the journal is either the old one or the new one, whole.
  void upgrade(const std::map<std::string, Record>& entries, const Convert& convert);

 private:
  struct Extent {
    std::size_t offset;
    std::size_t size;
  };

  void open();
  void scan();
  void write_checkpoint(const std::string& key, int format, std::string_view state) const;
  std::size_t next_marker(std::size_t offset) const;
  std::filesystem::path checkpoint_path(const std::string& key, int format) const;
  void remove_checkpoint(const std::string& key, int format) const;

  std::filesystem::path path_;
  Lock lock_;
  std::unique_ptr<File> file_;
  int format_ = 0;
  std::size_t end_ = 0;
  Stopwatch since_sync_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Extent> index_;
};

}  // namespace ensgen::store
