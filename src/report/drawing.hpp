#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::report {

/// The least and the greatest of some numbers. Those that are not finite are passed over.
struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  bool empty() const { return low > high; }
  double length() const { return high - low; }
  double middle() const { return (low + high) / 2; }

  Range& include(double value) {
    if (std::isfinite(value)) *this = {std::min(low, value), std::max(high, value)};
    return *this;
  }
  Range& include(std::span<const double> values) {
    for (const double value : values) include(value);
    return *this;
  }
};

struct Point {
  double x;
  double y;
};

inline constexpr double font_size = 13;
inline constexpr double bold_widening = 1.13;
inline constexpr std::string_view axis_paint = R"(fill="none" stroke="#333" stroke-width="0.8")";

enum class Anchor : std::uint8_t { start, middle, end };

struct Lettering {
  Anchor anchor = Anchor::middle;
  bool upright = false;  // turned to read upwards
  bool bold = false;
};

/// 0xRRGGBB for each value of a pixel. The last is transparent.
using Palette = std::vector<std::uint32_t>;

/// Part of an SVG picture, with y downwards. It knows how far its frames, images and texts reach,
/// so that drawings can be set side by side without any touching.
class Drawing {
 public:
  /// `at` is halfway up the letters. A power of ten from `rounded` is set as a raised number.
  void text(Point at, std::string_view words, Lettering lettering = {});
  /// `data` and `paint` are SVG's path data and presentation attributes.
  void path(std::string_view data, std::string_view paint);
  /// From the origin to `corner`, as is an image.
  void frame(Point corner);
  void image(Point corner, const Matrix<std::uint8_t>& pixels, const Palette& palette);
  void place(Point origin, const Drawing& part);

  const Range& across() const { return across_; }
  const Range& down() const { return down_; }

  std::string svg(std::string_view attributes) const;

 private:
  std::string body_;
  Range across_{0, 0};
  Range down_{0, 0};
};

/// Path data for a straight line.
std::string segment(Point from, Point to);

/// Row by row, with the origins in line.
Drawing arranged(const std::vector<Drawing>& panels, std::size_t columns);

}  // namespace ensgen::report
