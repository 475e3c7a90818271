#include "store/journal.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

#include "core/format.hpp"
#include "core/seed.hpp"

namespace ensgen::store {
namespace {

constexpr std::string_view signature = "ensgen journal 2\n";
constexpr std::size_t format_digit = signature.size() - 2;
constexpr int present_format = signature[format_digit] - '0';
constexpr std::string_view marker = "\xF5ROW";
constexpr std::size_t header_size = 24;

/// An entry of this prefix and a task's key says that the task's checkpoint is this journal's, and
/// not left from another problem's.
constexpr std::string_view checkpoint_prefix = "checkpoint/";
std::string checkpoint_marker(const std::string& key) {
  return std::string(checkpoint_prefix) + key;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0) {
  return static_cast<std::uint32_t>(
      crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

struct EntryHeader {
  std::uint32_t key_size;
  std::uint64_t record_size;
  std::uint32_t body_checksum;

  Bytes encoded() const {
    Bytes bytes(marker);
    put(bytes, key_size);
    put(bytes, record_size);
    put(bytes, body_checksum);
    put(bytes, checksum(bytes));
    return bytes;
  }
};

std::optional<EntryHeader> read_header(std::string_view bytes) {
  if (bytes.size() < header_size) return std::nullopt;
  ByteReader reader(bytes.substr(marker.size()));
  const EntryHeader header{reader.number<std::uint32_t>(), reader.number<std::uint64_t>(),
                           reader.number<std::uint32_t>()};
  return header.encoded() == bytes ? std::optional(header) : std::nullopt;
}

Bytes entry_of(const std::string& key, std::string_view record) {
  const EntryHeader header{narrow<std::uint32_t>(key.size()), record.size(),
                           checksum(record, checksum(key))};
  return header.encoded().append(key).append(record);
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::filesystem::path lock_beside(const std::filesystem::path& path) {
  std::filesystem::create_directories(folder_of(path));
  return path.string() + ".lock";
}

}  // namespace

Journal::Journal(const std::filesystem::path& path) try : path_(path), lock_(lock_beside(path)) {
  open();
} catch (const std::system_error& error) {
  throw input_error("cannot write in {}: {}", folder_of(path).string(), error.code().message());
}

void Journal::open() {
  file_ = std::make_unique<File>(path_, O_RDWR | O_CREAT);
  Bytes start = file_->read(0, signature.size());
  if (start != signature && signature.starts_with(start)) file_->write(0, start = signature);
  if (start.size() < signature.size() || !start.starts_with(signature.substr(0, format_digit)) ||
      start[format_digit] < '1' || start[format_digit] > signature[format_digit] ||
      start.back() != '\n') {
    throw input_error("{} is not a journal that this version of ensgen can read", path_.string());
  }
  format_ = start[format_digit] - '0';
  index_.clear();
  scan();
  for (const auto& [key, extent] : index_) {  // A kill may have come between the two.
    if (!key.starts_with(checkpoint_prefix)) continue;
    const std::string task = key.substr(checkpoint_prefix.size());
    if (index_.contains(task)) remove_checkpoint(task, format_);
  }
}

void Journal::scan() {
  const std::size_t size = file_->size();
  end_ = signature.size();
  for (std::size_t offset = end_; offset < size;) {
    const std::optional<EntryHeader> header = read_header(file_->read(offset, header_size));
    if (!header) {
      offset = next_marker(offset + 1);
      continue;
    }
    const std::size_t start = offset + header_size;
    if (header->record_size > size || start + header->key_size + header->record_size > size) break;
    const Bytes body = file_->read(start, header->key_size + header->record_size);
    offset = start + body.size();
    if (checksum(body) != header->body_checksum) continue;
    index_[body.substr(0, header->key_size)] = {start + header->key_size, header->record_size};
    end_ = offset;
  }
  if (end_ < size) file_->truncate(end_);
}

/// The end of the file if there is none.
std::size_t Journal::next_marker(std::size_t offset) const {
  constexpr std::size_t window = 1U << 16U;
  while (true) {
    const Bytes bytes = file_->read(offset, window);
    if (const std::size_t found = bytes.find(marker); found != Bytes::npos) return offset + found;
    if (bytes.size() < window) return offset + bytes.size();
    offset += window - marker.size();
  }
}

std::size_t Journal::size() const {
  const std::scoped_lock guard(mutex_);
  return index_.size();
}

std::vector<std::string> Journal::keys() const {
  const std::scoped_lock guard(mutex_);
  const auto places = sorted_set(mapped(
      index_, [](const auto& entry) { return std::pair(entry.second.offset, &entry.first); }));
  return mapped(places, [](const auto& place) { return *place.second; });
}

bool Journal::contains(const std::string& key) const {
  const std::scoped_lock guard(mutex_);
  return index_.contains(key);
}

Record Journal::read(const std::string& key) const {
  Extent extent{};
  {
    const std::scoped_lock guard(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) {
      throw std::runtime_error(formatted("{} lacks {}", path_.string(), key));
    }
    extent = found->second;
  }
  return decode(file_->read(extent.offset, extent.size));
}

void Journal::append(const std::string& key, std::string_view record) {
  const Bytes entry = entry_of(key, record);
  lock_.confirm();
  try {
    file_->write(end_, entry);
  } catch (const std::system_error& error) {
    throw std::runtime_error(formatted(
        "cannot write {}: {}. The work that it holds is kept; mend that, and run the same command "
        "to go on",
        path_.string(), error.code().message()));
  }
  end_ += entry.size();
  {
    const std::scoped_lock guard(mutex_);
    index_[key] = {end_ - record.size(), record.size()};
  }
  // What is written survives a kill already. This is for a node that loses power.
  const bool had_checkpoint = has_checkpoint(key);
  if (had_checkpoint || since_sync_.seconds() > 5) sync();
  if (had_checkpoint) remove_checkpoint(key, format_);
}

void Journal::sync() {
  file_->sync();
  since_sync_ = {};
}

std::filesystem::path Journal::checkpoint_path(const std::string& key, int format) const {
  // Each format has names of its own, so that an upgrade overwrites none.
  return formatted("{}.checkpoints/{:016x}", path_.string(), Seed(format - 1).child(key).bits());
}

void Journal::write_checkpoint(const std::string& key, int format, std::string_view state) const {
  publish(checkpoint_path(key, format), [&](const std::filesystem::path& partial) {
    std::filesystem::create_directory(partial.parent_path());
    File(partial, O_WRONLY | O_CREAT | O_TRUNC).write(0, entry_of(key, state));
  });
}

void Journal::save_checkpoint(const std::string& key, std::string_view state) {
  lock_.confirm();
  write_checkpoint(key, format_, state);
  if (!has_checkpoint(key)) append(checkpoint_marker(key), encode({}));
}

bool Journal::has_checkpoint(const std::string& key) const {
  return contains(checkpoint_marker(key));
}

Bytes Journal::checkpoint(const std::string& key) const {
  const std::filesystem::path path = checkpoint_path(key, format_);
  if (!has_checkpoint(key) || !std::filesystem::exists(path)) return {};
  const Bytes entry = read_text(path);
  const Bytes state = entry.substr(std::min(entry.size(), header_size + key.size()));
  return entry == entry_of(key, state) ? state : Bytes();
}

void Journal::remove_checkpoint(const std::string& key, int format) const {
  const std::filesystem::path path = checkpoint_path(key, format);
  remove_partials(path);
  std::error_code ignored;  // The folder goes only with its last file.
  for (const std::filesystem::path& each : {path, path.parent_path()}) remove(each, ignored);
}

void Journal::upgrade(const std::map<std::string, Record>& entries, const Convert& convert) {
  std::vector<std::string> unfinished;
  publish(path_, [&](const std::filesystem::path& partial) {
    File next(partial, O_WRONLY | O_CREAT | O_TRUNC);
    std::size_t end = 0;
    const auto add = [&](std::string_view bytes) {
      next.write(std::exchange(end, end + bytes.size()), bytes);
    };
    add(signature);
    for (const auto& [key, record] : entries) add(entry_of(key, encode(record)));
    for (const std::string& key : keys()) {
      if (!key.starts_with(checkpoint_prefix)) {
        Record record = read(key);
        if (const auto renamed = convert(key, record)) add(entry_of(*renamed, encode(record)));
        continue;
      }
      const std::string& task = unfinished.emplace_back(key.substr(checkpoint_prefix.size()));
      const Bytes saved = checkpoint(task);
      if (saved.empty()) continue;
      Record states = decode(saved);
      if (const auto renamed = convert(task, states)) {
        write_checkpoint(*renamed, present_format, encode(states));
        add(entry_of(checkpoint_marker(*renamed), encode({})));
      }
    }
    lock_.confirm();
  });
  File(folder_of(path_), O_RDONLY).sync();
  const int old_format = format_;
  open();
  for (const std::string& task : unfinished) remove_checkpoint(task, old_format);
}

}  // namespace ensgen::store
