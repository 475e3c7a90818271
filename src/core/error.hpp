#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace ensgen {

/// Something that the user gave is wrong. The message names it, and the program exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The results are written, but fall short of what was asked. The program exits with 3.
class Shortfall : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An integer cast that throws rather than wrap.
template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw std::overflow_error("the count " + std::to_string(value) + " is too large");
  }
  return static_cast<To>(value);
}

}  // namespace ensgen
