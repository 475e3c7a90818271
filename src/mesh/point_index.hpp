#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace ensgen::mesh {

/// Numbered points of a plane, in strips of equal count, each sorted along its length. That adapts
/// to graded meshes as a tree does, and finds the points in a small box several times sooner than
/// Boost's R-tree.
class PointIndex {
 public:
  using Point = std::array<double, 2>;

  struct Entry {
    Point point;
    std::size_t number;
  };

  /// Projects a 3D point to the plane obliquely, so that no axis-aligned face collapses to a line.
  static Point skew_view(const std::array<double, 3>& point) {
    return {point[0] + 0.31 * point[1] + 0.37 * point[2], point[1] + 0.43 * point[2]};
  }

  explicit PointIndex(std::vector<Entry> entries)
      : entries_(std::move(entries)),
        strip_size_(1 + static_cast<std::size_t>(std::sqrt(entries_.size()))) {
    std::ranges::sort(entries_, {}, [](const Entry& each) { return each.point[0]; });
    for (std::size_t first = 0; first < entries_.size(); first += strip_size_) {
      const auto strip = std::span(entries_).subspan(first, size_of_strip(first));
      starts_.push_back(strip.front().point[0]);
      ends_.push_back(strip.back().point[0]);
      std::ranges::sort(strip, {}, along);
    }
  }

  /// Visits the number of each point in the box, sides included.
  template <class Visit>
  void in_box(const Point& low, const Point& high, const Visit& visit) const {
    std::size_t k = count_below(std::span(ends_), low[0], std::identity());
    for (; k < starts_.size() && starts_[k] <= high[0]; ++k) {
      const auto strip =
          std::span(entries_).subspan(k * strip_size_, size_of_strip(k * strip_size_));
      auto each = strip.begin() + static_cast<std::ptrdiff_t>(count_below(strip, low[1], along));
      for (; each != strip.end() && along(*each) <= high[1]; ++each) {
        if (low[0] <= each->point[0] && each->point[0] <= high[0]) visit(each->number);
      }
    }
  }

  /// For an index of skew views. It visits all points within the reach, and some others.
  template <class Visit>
  void near(const std::array<double, 3>& point, double reach, const Visit& visit) const {
    const auto [u, v] = skew_view(point);
    in_box({u - 2 * reach, v - 2 * reach}, {u + 2 * reach, v + 2 * reach}, visit);
  }

 private:
  static constexpr auto along = [](const Entry& entry) { return entry.point[1]; };

  /// A binary search without branches, which random queries would mispredict.
  template <class Sorted, class Key>
  static std::size_t count_below(Sorted sorted, double value, const Key& key) {
    if (sorted.empty()) return 0;
    std::size_t first = 0;
    for (std::size_t size = sorted.size(); size > 1; size -= size / 2)
      first += key(sorted[first + size / 2 - 1]) < value ? size / 2 : 0;
    return first + (key(sorted[first]) < value ? 1 : 0);
  }

  std::size_t size_of_strip(std::size_t first) const {
    return std::min(strip_size_, entries_.size() - first);
  }

  std::vector<Entry> entries_;
  std::size_t strip_size_;
  std::vector<double> starts_;  // of each strip, on the first axis
  std::vector<double> ends_;
};

}  // namespace ensgen::mesh
