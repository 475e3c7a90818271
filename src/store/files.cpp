#include "store/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <cstring>
#include <format>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensgen::store {
namespace {

/// Opens the file anew, which is when NFS looks for changes. Empty if it is gone.
std::string lock_text(const std::filesystem::path& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

void pause_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace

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

File::Locking File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return Locking::taken;
  return errno == EWOULDBLOCK ? Locking::busy : Locking::unsupported;
}

Lock::Lock(std::filesystem::path path, double silence)
    : path_(std::move(path)),
      silence_(silence),
      owner_(std::format("{} process {}\n{}\n", host_name(), ::getpid(),
                         std::chrono::system_clock::now().time_since_epoch().count())) {
  // The ranks of a run that was just killed may take a moment to end.
  for (const Stopwatch waited; !try_take(); pause_for(0.02)) {
    if (waited.seconds() < 3) continue;
    const std::string theirs = lock_text(path_);
    throw InputError(std::format("another run is writing there: {} is held by {}", path_.string(),
                                 theirs.substr(0, theirs.find('\n'))));
  }
  renewer_ = std::jthread([this](const std::stop_token& stop) { keep_renewing(stop); });
}

Lock::~Lock() {
  renewer_ = {};
  std::error_code ignored;
  if (lock_text(path_).starts_with(owner_)) std::filesystem::remove(path_, ignored);
}

bool Lock::try_take() {
  bool is_new = true;
  try {
    file_.emplace(path_, O_RDWR | O_CREAT | O_EXCL);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::file_exists) throw;
    is_new = false;
    file_.emplace(path_, O_RDWR | O_CREAT);
  }
  const File::Locking locking = file_->try_lock();
  if (locking == File::Locking::busy) return false;
  const bool is_free = is_new || (locking == File::Locking::taken &&
                                  lock_text(path_).starts_with(host_name() + ' '));
  if (!is_free && !stays_silent()) return false;
  try {
    file_->write(0, owner_);
    file_->truncate(owner_.size());
  } catch (const std::system_error&) {
    std::filesystem::remove(path_);
    throw;
  }
  if (!is_free) {  // Of two that waited together, the later one wins.
    file_->sync();
    pause_for(1);
  }
  since_renewal_ = {};
  return lock_text(path_).starts_with(owner_);
}

bool Lock::stays_silent() const {
  const std::string before = lock_text(path_);
  for (const Stopwatch waited; waited.seconds() < silence_; pause_for(0.1)) {
    if (lock_text(path_) != before) return false;
  }
  return true;
}

/// It needs the mutex.
void Lock::renew() {
  if (!lock_text(path_).starts_with(owner_)) {
    throw std::runtime_error(
        std::format("another run has taken {}, or it was removed", path_.string()));
  }
  File(path_, O_WRONLY).write(owner_.size(), std::format("{}\n", ++renewals_));
  since_renewal_ = {};
}

void Lock::keep_renewing(const std::stop_token& stop) {
  std::condition_variable_any alarm;
  std::unique_lock guard(mutex_);
  while (!alarm.wait_for(guard, stop, std::chrono::seconds(1),
                         [&] { return stop.stop_requested(); })) {
    try {
      renew();
    } catch (const std::exception&) {
      continue;  // If the fault lasts, `confirm` meets it too.
    }
  }
}

void Lock::confirm() {
  const std::scoped_lock guard(mutex_);
  if (since_renewal_.seconds() > 2) renew();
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

std::filesystem::path partial_name(const std::filesystem::path& path) {
  return path.string() + ".partial";
}

void publish(const std::filesystem::path& path,
             const std::function<void(const std::filesystem::path& partial)>& write) {
  const std::filesystem::path partial = partial_name(path);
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
