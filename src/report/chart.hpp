#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "report/axis.hpp"

namespace ensgen::report {

enum class Mark : std::uint8_t {
  line,
  marked_line,
  dashed_line,
  dotted_line,
  points,
  area,  // under the line
  bars   // from x = 0, half a unit of y thick at most
};

/// A pen is a colour of Okabe and Ito's with a marker's shape. Pen 0 is black.
inline constexpr std::size_t grey_pen = SIZE_MAX;

struct Series {
  std::string name;  // in the legend, if it has one
  Mark mark = Mark::line;
  std::size_t pen = 1;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;  // with `high`: a band around a line, or the whiskers of bars
  std::vector<double> high;
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

/// `size` is that of the box within the axes.
Drawing drawn(const Chart& chart, Point size);

/// Panels under one legend, sized to fill a page's width. A `height` of 0 suits their width.
Drawing drawn(const std::vector<Chart>& charts, double height = 0);

/// Above a box of that width.
void add_title(Drawing& drawing, const std::string& title, double width);

struct Sample {
  std::string name;
  std::size_t pen;
  std::vector<double> values;
};

/// Densities on the same bins. The first sample is filled, and sets the bins' width.
Chart histogram(const std::string& title, const std::vector<Sample>& samples);

}  // namespace ensgen::report
