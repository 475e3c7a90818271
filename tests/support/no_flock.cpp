// Preloaded, it makes flock fail as on file systems that have none.

#include <cerrno>
#include <cstdlib>

extern "C" [[gnu::visibility("default")]] int flock(int /*descriptor*/, int /*operation*/) {
  const char* number = std::getenv("FLOCK_ERRNO");
  errno = number != nullptr ? static_cast<int>(std::strtol(number, nullptr, 10)) : ENOLCK;
  return -1;
}
