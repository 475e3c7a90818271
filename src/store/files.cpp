#include "store/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensgen::store {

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

void File::write(std::size_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    done += checked(
        ::pwrite(descriptor_, &bytes[done], bytes.size() - done, narrow<off_t>(offset + done)));
  }
}

void File::truncate(std::size_t size) { checked(::ftruncate(descriptor_, narrow<off_t>(size))); }

void File::sync() { checked(::fdatasync(descriptor_)); }

bool File::try_lock() const {
  return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool is_hdf5_name(const std::filesystem::path& path) {
  const std::string extension = folded(path.extension().string());
  return extension == ".h5" || extension == ".hdf5";
}

std::string read_text(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    throw InputError(
        std::format("cannot read {}: {}", path.string(), std::strerror(file ? EISDIR : errno)));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write) {
  const std::filesystem::path partial = path.string() + ".partial";
  try {
    write(partial);
    File(partial, O_WRONLY).sync();
    std::filesystem::rename(partial, path);
  } catch (const std::exception& error) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw std::runtime_error(std::format("cannot write {}: {}", path.string(), error.what()));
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
