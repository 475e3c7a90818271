#include "store/journal.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <chrono>
#include <cstdint>
#include <format>
#include <optional>
#include <system_error>
#include <thread>

#include "core/error.hpp"

namespace ensgen::store {
namespace {

constexpr std::string_view signature = "ensgen journal 1\n";
constexpr std::string_view marker = "\xF5ROW";
constexpr std::size_t header_size = 24;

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

File open_or_refuse(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  try {
    std::filesystem::create_directories(folder);
    return {path, O_RDWR | O_CREAT};
  } catch (const std::system_error& error) {
    throw InputError(
        std::format("cannot write in {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace

Journal::Journal(const std::filesystem::path& path) : file_(open_or_refuse(path)) {
  lock();
  const Bytes start = file_.read(0, signature.size());
  if (!signature.starts_with(start)) {
    throw InputError(
        std::format("{} is not a journal that this version of ensgen can read", path.string()));
  }
  if (start != signature) file_.write(0, signature);
  scan();
}

void Journal::lock() const {
  // The ranks of a run that was just killed may take a moment to end.
  const Stopwatch waited;
  while (!file_.try_lock()) {
    if (waited.seconds() > 3) {
      throw InputError(std::format("another run is writing {}", file_.path().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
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
  const Header header{narrow<std::uint32_t>(key.size()), record.size(),
                      checksum(record, checksum(key))};
  const Bytes entry = header.encoded().append(key).append(record);
  file_.write(end_, entry);
  end_ += entry.size();
  {
    const std::scoped_lock guard(mutex_);
    index_[key] = {end_ - record.size(), record.size()};
  }
  // What is written survives a kill already. This is for a node that loses power.
  if (since_sync_.seconds() > 5) {
    file_.sync();
    since_sync_ = {};
  }
}

}  // namespace ensgen::store
