#include "store/lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/format.hpp"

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

Lock::Lock(std::filesystem::path path, double silence)
    : path_(std::move(path)),
      silence_(silence),
      owner_(formatted("{} process {}\n{}\n", host_name(), ::getpid(),
                       std::chrono::system_clock::now().time_since_epoch().count())) {
  // The ranks of a run that was just killed may take a moment to end.
  for (const Stopwatch waited; !try_take(); pause_for(0.02)) {
    if (waited.seconds() < 3) continue;
    const std::string theirs = lock_text(path_);
    throw input_error("another run is writing there: {} is held by {}", path_.string(),
                      theirs.substr(0, theirs.find('\n')));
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
        formatted("another run has taken {}, or it was removed", path_.string()));
  }
  File(path_, O_WRONLY).write(owner_.size(), formatted("{}\n", ++renewals_));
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

}  // namespace ensgen::store
