#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/drawing.hpp"

namespace ensgen::report {

struct Tick {
  double value;
  std::string label;  // empty for a minor tick
};

enum class Spacing : std::uint8_t {
  linear,
  whole,  // linear, with ticks at whole numbers only
  logarithmic,
  as_fits  // logarithmic if the values are positive and span a wide ratio
};

struct Axis {
  std::string label;
  Spacing spacing = Spacing::linear;
  std::vector<Tick> ticks;  // round numbers, if none are given
  Range range;              // shown whatever the data
  bool grounded = false;    // starts at zero exactly, if nothing is below
};

/// Widened if it is empty, a single number, or no more than rounding noise.
Range with_length(Range range);

enum class Side : std::uint8_t { bottom, left, right };

/// An axis of known range and length.
class Scale {
 public:
  /// `margin` is the share of the range that is added at each end.
  Scale(Axis axis, double length, double margin = 0);

  /// The distance from the low end; not finite for a value that has no place.
  double operator()(double value) const;

  /// Along a side of the box from the origin to `corner`. Labels that would touch are left out.
  void draw(Drawing& drawing, Side side, Point corner) const;

  const std::vector<Tick>& ticks() const { return axis_.ticks; }

 private:
  Axis axis_;
  double length_;
  bool logarithmic_;
  Range shown_;  // of the logarithms, on such an axis
};

}  // namespace ensgen::report
