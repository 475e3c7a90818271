#include "store/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <climits>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"

namespace ensgen::store {

constexpr const char* partial_mark = ".partial-";

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  checked(descriptor_);
}

File::~File() { ::close(descriptor_); }

ssize_t File::checked(ssize_t result) const {
  if (result < 0) throw std::system_error(errno, std::generic_category(), path_.string());
  return result;
}

Bytes File::read(std::size_t offset, std::size_t count) const {
  Bytes bytes(count, '\0');
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got =
        checked(::pread(descriptor_, &bytes[done], count - done, narrow<off_t>(offset + done)));
    if (got == 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

Bytes File::read_all() const {
  struct stat facts{};
  checked(::fstat(descriptor_, &facts));
  Bytes bytes(facts.st_size + 1, '\0');
  std::size_t done = 0;
  while (const ssize_t got = checked(::read(descriptor_, &bytes[done], bytes.size() - done))) {
    done += got;
    if (done == bytes.size()) bytes.resize(2 * done);
  }
  bytes.resize(done);
  return bytes;
}

void File::write(std::size_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    done += checked(
        ::pwrite(descriptor_, &bytes[done], bytes.size() - done, narrow<off_t>(offset + done)));
  }
}

void File::truncate(std::size_t size) { checked(::ftruncate(descriptor_, narrow<off_t>(size))); }

void File::sync() { checked(::fdatasync(descriptor_)); }

File::Locking File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return Locking::taken;
  return errno == EWOULDBLOCK ? Locking::busy : Locking::unsupported;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

bool is_hdf5_name(const std::filesystem::path& path) {
  const std::string extension = folded(path.extension().string());
  return extension == ".h5" || extension == ".hdf5";
}

std::string read_text(const std::filesystem::path& path) try {
  return File(path, O_RDONLY).read_all();
} catch (const std::system_error& error) {
  throw input_error("cannot read {}: {}", path.string(), error.code().message());
}

std::uint64_t checksum_of(const std::filesystem::path& path) {
  constexpr std::size_t block = 1U << 16U;
  const File file(path, O_RDONLY);
  std::uint64_t crc = 0;
  std::uint64_t size = 0;
  for (Bytes bytes; !(bytes = file.read(size, block)).empty(); size += bytes.size())
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return size << 32U | crc;
}

/// A partial file's name goes on with its writer's process and host.
void remove_partials(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const std::string prefix = path.filename().string() + partial_mark;
  std::error_code ignored;
  for (const fs::path& each : fs::directory_iterator(absolute(path).parent_path(), ignored)) {
    const std::string name = each.filename();
    pid_t writer = 0;
    if (!name.starts_with(prefix)) continue;
    const char* host = std::from_chars(&name[prefix.size()], &name[name.size()], writer).ptr;
    if (writer <= 0 || *host != '@') continue;
    const bool is_dead = host + 1 == host_name()
                             ? ::kill(writer, 0) != 0 && errno == ESRCH
                             : last_write_time(each, ignored) <
                                   fs::file_time_type::clock::now() - std::chrono::hours(24);
    if (is_dead) remove(each, ignored);
  }
}

void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write) {
  remove_partials(path);
  const std::filesystem::path partial =
      formatted("{}{}{}@{}", path.string(), partial_mark, ::getpid(), host_name());
  try {
    write(partial);
    File(partial, O_WRONLY).sync();
    std::filesystem::rename(partial, path);
  } catch (const std::exception& error) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw std::runtime_error(formatted("cannot write {}: {}", path.string(), message_of(error)));
  }
}

void publish_text(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write) {
  publish(path, [&](const std::filesystem::path& partial) {
    std::ofstream file(partial, std::ios::binary);
    if (file) write(file);
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category());
  });
}

}  // namespace ensgen::store
