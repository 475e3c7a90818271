#pragma once

#include <map>
#include <memory>
#include <new>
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

/// A solver of the user's gave no result for one set of parameters.
class SolveFailure : public std::runtime_error {
 public:
  using Files = std::map<std::string, std::string>;

  explicit SolveFailure(const std::string& why, Files evidence = {})
      : std::runtime_error(why), files_(std::make_shared<Files>(std::move(evidence))) {}

  /// What it was given and what it wrote, by file name.
  const Files& files() const { return *files_; }

 private:
  std::shared_ptr<const Files> files_;
};

/// What to tell the user.
inline std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of memory; `ensgen check` says what a case needs, and fewer ranks on a node need "
         "less";
}

/// An integer cast that throws rather than wrap.
template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw std::overflow_error("the count " + std::to_string(value) + " is too large");
  }
  return static_cast<To>(value);
}

}  // namespace ensgen
