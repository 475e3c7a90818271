#include "store/journal.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <format>
#include <optional>
#include <system_error>

#include "core/error.hpp"
#include "core/seed.hpp"

namespace ensgen::store {
namespace {

constexpr std::string_view signature = "ensgen journal 1\n";
constexpr std::string_view marker = "\xF5ROW";
constexpr std::size_t header_size = 24;

/// An entry of this prefix and a task's key says that the task's checkpoint is this journal's, and
/// not left from another problem's.
constexpr std::string_view checkpoint_prefix = "checkpoint/";
std::string voucher(const std::string& key) { return std::string(checkpoint_prefix) + key; }

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0) {
  return static_cast<std::uint32_t>(
      crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

struct Header {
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

std::optional<Header> read_header(std::string_view bytes) {
  if (bytes.size() < header_size) return std::nullopt;
  ByteReader reader(bytes.substr(marker.size()));
  const Header header{reader.number<std::uint32_t>(), reader.number<std::uint64_t>(),
                      reader.number<std::uint32_t>()};
  return header.encoded() == bytes ? std::optional(header) : std::nullopt;
}

Bytes entry_of(const std::string& key, std::string_view record) {
  const Header header{narrow<std::uint32_t>(key.size()), record.size(),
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

Journal::Journal(const std::filesystem::path& path) try
    : lock_(lock_beside(path)), file_(path, O_RDWR | O_CREAT) {
  const Bytes start = file_.read(0, signature.size());
  if (!signature.starts_with(start)) {
    throw InputError(
        std::format("{} is not a journal that this version of ensgen can read", path.string()));
  }
  if (start != signature) file_.write(0, signature);
  scan();
  for (const auto& [key, extent] : index_) {  // A kill may have come between the two.
    if (!key.starts_with(checkpoint_prefix)) continue;
    const std::string task = key.substr(checkpoint_prefix.size());
    if (index_.contains(task)) remove_checkpoint(task);
  }
} catch (const std::system_error& error) {
  throw InputError(
      std::format("cannot write in {}: {}", folder_of(path).string(), error.code().message()));
}

void Journal::scan() {
  const std::size_t size = file_.size();
  end_ = signature.size();
  for (std::size_t offset = end_; offset < size;) {
    const std::optional<Header> header = read_header(file_.read(offset, header_size));
    if (!header) {
      offset = next_marker(offset + 1);
      continue;
    }
    const std::size_t start = offset + header_size;
    if (header->record_size > size || start + header->key_size + header->record_size > size) break;
    const Bytes body = file_.read(start, header->key_size + header->record_size);
    offset = start + body.size();
    if (checksum(body) != header->body_checksum) continue;
    index_[body.substr(0, header->key_size)] = {start + header->key_size, header->record_size};
    end_ = offset;
  }
  if (end_ < size) file_.truncate(end_);
}

/// The end of the file if there is none.
std::size_t Journal::next_marker(std::size_t offset) const {
  constexpr std::size_t window = 1U << 16U;
  while (true) {
    const Bytes bytes = file_.read(offset, window);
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
  std::vector<std::pair<std::size_t, const std::string*>> places;
  places.reserve(index_.size());
  for (const auto& [key, extent] : index_) places.emplace_back(extent.offset, &key);
  std::ranges::sort(places);
  std::vector<std::string> all;
  all.reserve(places.size());
  for (const auto& [offset, key] : places) all.push_back(*key);
  return all;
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
      throw std::runtime_error(std::format("{} lacks {}", file_.path().string(), key));
    }
    extent = found->second;
  }
  return decode(file_.read(extent.offset, extent.size));
}

void Journal::append(const std::string& key, std::string_view record) {
  const Bytes entry = entry_of(key, record);
  lock_.confirm();
  try {
    file_.write(end_, entry);
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::format(
        "cannot write {}: {}. The work that it holds is kept; mend that, and run the same command "
        "to go on",
        file_.path().string(), error.code().message()));
  }
  end_ += entry.size();
  {
    const std::scoped_lock guard(mutex_);
    index_[key] = {end_ - record.size(), record.size()};
  }
  // What is written survives a kill already. This is for a node that loses power.
  const bool had_checkpoint = has_checkpoint(key);
  if (had_checkpoint || since_sync_.seconds() > 5) sync();
  if (had_checkpoint) remove_checkpoint(key);
}

void Journal::sync() {
  file_.sync();
  since_sync_ = {};
}

std::filesystem::path Journal::checkpoint_path(const std::string& key) const {
  return std::format("{}.checkpoints/{:016x}", file_.path().string(), Seed(0).child(key).bits());
}

void Journal::save_checkpoint(const std::string& key, std::string_view state) {
  lock_.confirm();
  publish(checkpoint_path(key), [&](const std::filesystem::path& partial) {
    std::filesystem::create_directory(partial.parent_path());
    File(partial, O_WRONLY | O_CREAT | O_TRUNC).write(0, entry_of(key, state));
  });
  if (!has_checkpoint(key)) append(voucher(key), encode({}));
}

bool Journal::has_checkpoint(const std::string& key) const { return contains(voucher(key)); }

Bytes Journal::checkpoint(const std::string& key) const {
  const std::filesystem::path path = checkpoint_path(key);
  if (!has_checkpoint(key) || !std::filesystem::exists(path)) return {};
  const Bytes entry = read_text(path);
  const Bytes state = entry.substr(std::min(entry.size(), header_size + key.size()));
  return entry == entry_of(key, state) ? state : Bytes();
}

void Journal::remove_checkpoint(const std::string& key) const {
  const std::filesystem::path path = checkpoint_path(key);
  remove_partials(path);
  std::error_code ignored;  // The folder goes only with its last file.
  for (const std::filesystem::path& each : {path, path.parent_path()}) remove(each, ignored);
}

std::optional<std::filesystem::path> Journal::run_folder() const {
  if (file_.path().filename() != "journal.ensgen") return std::nullopt;
  return folder_of(file_.path());
}

}  // namespace ensgen::store
