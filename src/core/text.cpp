#include "core/text.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/matrix.hpp"

namespace ensgen {
namespace {

/// Counts insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  Matrix<std::size_t> d(a.size() + 1, b.size() + 1);
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d(i, j) = i + j;
        continue;
      }
      const std::size_t replace = d(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1);
      d(i, j) = std::min({d(i - 1, j) + 1, d(i, j - 1) + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        d(i, j) = std::min(d(i, j), d(i - 2, j - 2) + 1);
      }
    }
  }
  return d(a.size(), b.size());
}

}  // namespace

std::string folded(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    result += letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
  }
  return result;
}

std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string> names) {
  auto found = std::ranges::find(names, name);
  if (found == names.end() && std::ranges::count(names, folded(name), folded) == 1)
    found = std::ranges::find(names, folded(name), folded);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::string closest(std::string_view name, const std::vector<std::string>& candidates) {
  std::string best;
  std::size_t limit = name.size() > 5 ? 3 : 2;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(folded(name), folded(candidate));
    if (distance < limit) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

std::vector<std::string> numbered(std::string_view stem, std::size_t count) {
  return mapped(counting<std::size_t>(count, 1),
                [&](std::size_t i) { return std::string(stem) + std::to_string(i); });
}

std::vector<std::string> abridged(std::span<const std::string> names) {
  constexpr std::size_t shown = 10;
  if (names.size() <= shown + 2) return {names.begin(), names.end()};
  std::vector<std::string> few(names.begin(), names.begin() + shown);
  few.insert(few.end(), {"...", names.back()});
  return few;
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

std::string packed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + '\x1f';
  return text;
}

std::vector<std::string> unpacked(std::string_view text) {
  auto names = mapped(std::views::split(text, '\x1f'),
                      [](auto name) { return std::string(name.begin(), name.end()); });
  if (!names.empty()) names.pop_back();
  return names;
}

}  // namespace ensgen
