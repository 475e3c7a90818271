#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "case/toml_library.hpp"
#include "core/format.hpp"
#include "core/ranges.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

// Values as text: in TOML that reads back exactly, and in messages.

namespace ensgen::cases {

/// Written out in full, a large real would read back as an integer that overflows.
inline std::string toml_text(double value) {
  return std::abs(value) < 1e15 ? formatted("{}", value) : formatted("{:.17e}", value);
}
inline std::string toml_text(std::size_t value) { return std::to_string(value); }
inline std::string toml_text(bool value) { return value ? "true" : "false"; }

/// On one line.
inline std::string toml_text(const std::string& value) {
  std::string text = "\"";
  for (const unsigned char c : value) {
    text += c < 0x20 || c == 0x7f
                ? formatted("\\u{:04x}", c)
                : std::string(c == '"' || c == '\\' ? "\\" : "") + static_cast<char>(c);
  }
  return text + '"';
}

/// The text of each value, by its dotted key.
using Resolved = std::map<std::string, std::string>;

inline std::string toml_text(const Resolved& table) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : table) entries.push_back(formatted("{} = {}", key, value));
  return '{' + listed(entries) + '}';
}

template <class T>
std::string toml_text(const std::vector<T>& values) {
  return '[' + listed(mapped(values, [](const T& value) { return toml_text(value); })) + ']';
}

/// In quotes, unless TOML takes it bare.
inline std::string key_text(std::string_view key) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, is_bare) ? std::string(key)
                                                           : toml_text(std::string(key));
}

inline std::string shown(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_array()) return "a list";
  if (const auto* text = node.as_string()) return formatted("\"{}\"", text->get());
  if (const auto* real = node.as_floating_point()) return formatted("{}", real->get());
  std::ostringstream text;
  text << toml::node_view(node);
  return text.str();
}

inline std::string described(const RealRange& range) {
  std::string text = "a number";
  if (std::isfinite(range.min)) {
    text += formatted(" {} {}", range.open_min ? "above" : "of at least", range.min);
  }
  if (std::isfinite(range.max)) {
    text += formatted(" and {} {}", range.open_max ? "below" : "at most", range.max);
  }
  return text;
}

}  // namespace ensgen::cases
