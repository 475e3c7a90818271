#include "report/chart.hpp"

#include <array>
#include <ranges>

#include "core/format.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

using Points = std::vector<Point>;

// Without the yellow, which is faint on white.
constexpr std::array pen_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

std::string dashes_of(const Series& series) {
  if (series.mark == Mark::dotted_line) return "0.5 4";
  if (series.mark == Mark::dashed_line) return "6 5";
  const bool colour_repeats = series.pen != grey_pen && series.pen > pen_colours.size();
  return colour_repeats ? "9 4 1 4" : "none";
}

std::string colour_of(std::size_t pen) {
  if (pen == grey_pen) return "#777";
  return pen == 0 ? "#000" : pen_colours.at((pen - 1) % pen_colours.size());
}

bool is_placed(Point point) { return std::isfinite(point.x + point.y); }

std::string markers(const Points& points, std::size_t pen) {
  constexpr std::array shapes{"m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0", "m-3-3h6v6h-6z",
                              "m0-4.4l4 7h-8z", "m0-4.3l4.3 4.3l-4.3 4.3l-4.3-4.3z",
                              "m0 4.4l-4-7h8z"};
  std::string data;
  for (const Point point : points | std::views::filter(is_placed)) {
    data += formatted("M{:.1f} {:.1f}{}", point.x, point.y, shapes.at(pen % shapes.size()));
  }
  return data;
}

/// Of many points within half a unit of x, only the highest and the lowest can be seen.
Points thinned(const Points& points) {
  Points kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto last = std::find_if(first + 1, points.end(), [&](Point point) {
      return !is_placed(*first) || !is_placed(point) || std::abs(point.x - first->x) > 0.5;
    });
    if (last - first <= 4) {
      kept.insert(kept.end(), first, last);
    } else {
      const auto [top, bottom] = std::ranges::minmax_element(first, last, {}, &Point::y);
      kept.insert(kept.end(), {*std::min(top, bottom), *std::max(top, bottom)});
    }
    first = last;
  }
  return kept;
}

/// Broken where a point has no place.
std::string polyline(const Points& points) {
  std::string data;
  bool joined = false;
  for (const Point point : thinned(points)) {
    if (is_placed(point)) {
      data += formatted("{}{:.1f} {:.1f}", joined ? 'L' : 'M', point.x, point.y);
      if (!joined) data += "h0";  // With round caps, a lone point shows.
    }
    joined = is_placed(point);
  }
  return data;
}

void draw_marks(Drawing& drawing, const Series& series, const Points& points) {
  const std::string colour = colour_of(series.pen);
  if (series.mark == Mark::area) {
    drawing.path(polyline(points), formatted(R"(fill="{}" fill-opacity="0.35")", colour));
    return;
  }
  if (series.mark != Mark::points) {
    drawing.path(polyline(points),
                 formatted(R"(fill="none" stroke="{}" stroke-width="1.6" stroke-dasharray="{}" )"
                           R"(stroke-linejoin="round" stroke-linecap="round")",
                           colour, dashes_of(series)));
  }
  if (series.mark == Mark::points || series.mark == Mark::marked_line) {
    drawing.path(markers(points, series.pen),
                 formatted(R"(fill="{}" fill-opacity="{}")", colour, points.size() > 50 ? 0.7 : 1));
  }
}

void draw_bar(Drawing& drawing, std::size_t pen, Point from, Point to) {
  drawing.path(segment(from, to), formatted(R"(stroke="{}" stroke-width="8")", colour_of(pen)));
}

struct Plane {
  Scale x;
  Scale y;
  Point size;

  Points placed(const std::vector<double>& xs, const std::vector<double>& ys) const {
    Points points;
    for (std::size_t i = 0; i < std::min(xs.size(), ys.size()); ++i) {
      points.push_back({x(xs[i]), size.y - y(ys[i])});
    }
    return points;
  }
};

void draw_bars(Drawing& drawing, const Plane& plane, const Series& series) {
  for (const Point end : plane.placed(series.x, series.y)) {
    if (is_placed(end)) draw_bar(drawing, series.pen, {plane.x(0), end.y}, end);
  }
  const Points lows = plane.placed(series.low, series.y);
  const Points highs = plane.placed(series.high, series.y);
  std::string whiskers;
  for (std::size_t i = 0; i < lows.size(); ++i) {
    if (!is_placed(lows[i]) || !is_placed(highs[i])) continue;
    whiskers += segment(lows[i], highs[i]) + "m0-2.5v5";
    whiskers += formatted("M{:.1f} {:.1f}v5", lows[i].x, lows[i].y - 2.5);
  }
  drawing.path(whiskers, R"(fill="none" stroke="#000")");
}

void draw_band(Drawing& drawing, const Plane& plane, const Series& series) {
  Points outline = plane.placed(series.x, series.low);
  const Points top = plane.placed(series.x, series.high);
  outline.insert(outline.end(), top.rbegin(), top.rend());
  std::erase_if(outline, [](Point point) { return !is_placed(point); });
  // The stroke shows a band that has only one x.
  drawing.path(polyline(outline),
               formatted(R"(fill="{0}" stroke="{0}" stroke-width="{1}" opacity="0.16")",
                         colour_of(series.pen), top.size() == 1 ? 8 : 0));
}

void widen(Axis& axis, const std::vector<double>& values) {
  for (const double value : values) {
    if (axis.spacing != Spacing::logarithmic || value > 0) axis.range.include(value);
  }
}

Plane plane_of(const Chart& chart, Point size) {
  Axis x = chart.x;
  Axis y = chart.y;
  for (const Series& series : chart.series) {
    widen(x, series.x);
    widen(y, series.y);
    widen(series.mark == Mark::bars ? x : y, series.low);
    widen(series.mark == Mark::bars ? x : y, series.high);
  }
  return {Scale(x, size.x, 0.04), Scale(y, size.y, 0.04), size};
}

void draw_swatch(Drawing& drawing, const Series& series, Point at) {
  const Point end{at.x + 28, at.y};
  if (series.mark == Mark::bars) {
    draw_bar(drawing, series.pen, at, end);
  } else if (series.mark == Mark::area) {
    draw_marks(drawing, series,
               {{at.x, at.y - 5}, {end.x, at.y - 5}, {end.x, at.y + 5}, {at.x, at.y + 5}});
  } else {
    const bool marked = series.mark == Mark::points || series.mark == Mark::marked_line;
    const Mark line = marked ? Mark::line : series.mark;
    if (series.mark != Mark::points) draw_marks(drawing, {"", line, series.pen}, {at, end});
    if (marked) draw_marks(drawing, {"", Mark::points, series.pen}, {{at.x + 14, at.y}});
  }
}

Drawing legend(const std::vector<Chart>& charts, double width) {
  Drawing drawing;
  std::vector<std::string> seen{""};
  Point at{0, 0};
  for (const Chart& chart : charts) {
    for (const Series& series : chart.series) {
      if (std::ranges::contains(seen, series.name)) continue;
      seen.push_back(series.name);
      const std::string name = shortened(series.name, 22);
      const double needed = 34 + text_width(name) * font_size;
      if (at.x > 0 && at.x + needed > width) at = {0, at.y + 20};
      draw_swatch(drawing, series, at);
      drawing.text({at.x + 34, at.y}, name, {Anchor::start});
      at.x += needed + 10;
    }
  }
  return drawing;
}

}  // namespace

Drawing drawn(const Chart& chart, Point size) {
  const Plane plane = plane_of(chart, size);
  Drawing drawing;
  std::string grid;
  for (const Tick& tick : plane.y.ticks()) {
    const double y = size.y - plane.y(tick.value);
    if (!tick.label.empty() && chart.y.ticks.empty()) grid += segment({0, y}, {size.x, y});
  }
  drawing.path(grid, R"(stroke="#e6e6e6" stroke-width="0.8")");
  for (const Series& series : chart.series) {
    (series.mark == Mark::bars ? draw_bars : draw_band)(drawing, plane, series);
  }
  for (const Series& series : chart.series) {
    if (series.mark != Mark::bars) draw_marks(drawing, series, plane.placed(series.x, series.y));
  }
  drawing.frame(size);
  plane.x.draw(drawing, Side::bottom, size);
  plane.y.draw(drawing, Side::left, size);
  add_title(drawing, chart.title, size.x);
  return drawing;
}

Drawing drawn(const std::vector<Chart>& charts, double height) {
  const std::size_t columns = charts.size() <= 2 || charts.size() == 4 ? 2 : 3;
  const double width = columns == 2 ? 370 : 235;
  const Point size{width, height > 0 ? height : std::round(0.7 * width)};
  const auto panels = mapped(charts, [&](const Chart& chart) { return drawn(chart, size); });
  const Drawing grid = arranged(panels, columns);
  const double indent = panels.empty() ? 0 : -panels.front().across().low;
  const Drawing key = legend(charts, grid.across().length() - indent);
  Drawing all;
  all.place({indent, 0}, key);
  all.place({0, key.down().length() > 0 ? std::round(key.down().high + 8) : 0}, grid);
  return all;
}

void add_title(Drawing& drawing, const std::string& title, double width) {
  drawing.text({width / 2, -18},
               shortened(title, (std::max(width, 200.0) + 50) / font_size / bold_widening),
               {.bold = true});
}

Chart histogram(const std::string& title, const std::vector<Sample>& samples) {
  // A generator's wildest samples must not squeeze the rest into one bin.
  const Range first = Range().include(samples.front().values);
  Range range = first;
  for (const Sample& sample : samples) range.include(sample.values);
  range = with_length({std::max(range.low, first.low - first.length() / 4),
                       std::min(range.high, first.high + first.length() / 4)});
  const auto bins =
      static_cast<std::size_t>(std::clamp(3 * std::cbrt(samples.front().values.size()), 5.0, 40.0));
  const double width = range.length() / to_real(bins);

  Chart chart{title, {"value"}, {.label = "density", .grounded = true}};
  for (const auto& [name, pen, values] : samples) {
    if (values.empty()) continue;
    std::vector<double> density(bins);
    for (const double value : values) {
      if (std::isnan(value) || value < range.low || value > range.high) continue;
      const auto bin = static_cast<std::size_t>((value - range.low) / width);
      density[std::min(bin, bins - 1)] += 1 / (width * to_real(values.size()));
    }
    Series steps{name, chart.series.empty() ? Mark::area : Mark::line, pen};
    for (std::size_t edge = 0; edge <= bins; ++edge) {
      steps.x.insert(steps.x.end(), 2, range.low + to_real(edge) * width);
      steps.y.insert(steps.y.end(),
                     {edge > 0 ? density[edge - 1] : 0, edge < bins ? density[edge] : 0});
    }
    chart.series.push_back(std::move(steps));
  }
  return chart;
}

}  // namespace ensgen::report
