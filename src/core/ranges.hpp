#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

// Vectors from ranges. The installed headers include this, so it keeps to C++20.
namespace ensgen {

/// What `map` gives for each item, in order.
template <class Range, class Map = std::identity>
auto mapped(Range&& items, Map map = {}) {
  std::vector<std::decay_t<std::invoke_result_t<Map&, decltype(*items.begin())>>> all;
  if constexpr (requires { items.size(); }) all.reserve(items.size());
  for (auto&& item : std::forward<Range>(items)) all.push_back(std::invoke(map, item));
  return all;
}

template <class T, class Range>
void extend(std::vector<T>& items, const Range& more) {
  items.insert(items.end(), more.begin(), more.end());
}

/// `first`, `first` + 1, ...
template <class T = std::size_t>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> numbers(count);
  for (T& number : numbers) number = first++;
  return numbers;
}

/// In ascending order, each once.
template <class T>
std::vector<T> sorted_set(std::vector<T> values) {
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

/// A count, for arithmetic in reals.
template <class T>
constexpr double to_real(T count) {
  return static_cast<double>(count);
}

}  // namespace ensgen
