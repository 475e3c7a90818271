#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace ensgen::testing {

/// A fresh folder that is removed with everything in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

/// A path within the repository.
std::string source_file(const std::string& relative);

Matrix<double> read_csv(const std::string& path, const std::vector<std::string>& names);

/// The message of the InputError that `action` throws, or "not refused".
std::string refusal_of(const std::function<void()>& action);

}  // namespace ensgen::testing
