#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace ensgen::cases {

/// A TOML document as Settings. Keys and choices match in any letter case, with `_` or `-`.
class TomlDocument {
 public:
  /// Each override is "key=value", and replaces or adds that key. Throws InputError for bad TOML.
  TomlDocument(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides);
  ~TomlDocument();

  Settings& root();

  /// Every key read so far with the value that it took, defaults included: a line `a.b = value`
  /// for each, sorted. This is TOML itself, and equal for documents that mean the same.
  std::string resolved() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ensgen::cases
