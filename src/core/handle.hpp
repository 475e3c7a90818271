#pragma once

#include <utility>

namespace ensgen {

/// Owns a C handle that `Destroy(&handle)` releases. Pass `out()` to the call that creates it.
template <class T, auto Destroy>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, T{})) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() {
    if (raw_ != T{}) Destroy(&raw_);
  }

  T* out() { return &raw_; }
  T get() const { return raw_; }

 private:
  T raw_{};
};

}  // namespace ensgen
