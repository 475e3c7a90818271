#include "report/axis.hpp"

#include <utility>

#include "report/wording.hpp"

namespace ensgen::report {
namespace {

constexpr double slack = 1e-9;

std::vector<Tick> linear_ticks(Range range, double most_steps, double least_step) {
  const double rough = std::max(range.length() / most_steps, least_step) * (1 - slack);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) step = factor * decade >= rough ? factor * decade : step;

  std::vector<Tick> ticks;
  const auto last = std::llround(std::floor(range.high / step + slack));
  const auto first = std::llround(std::ceil(range.low / step - slack));
  const double largest = to_real(std::max({-first, last, 1LL})) * step;
  const auto place = [](double value) {
    return static_cast<int>(std::floor(std::log10(value) + slack));
  };
  for (auto i = first; i <= last; ++i) {
    const double value = to_real(i) * step;
    ticks.push_back({value, rounded_like(value, largest, place(largest) - place(step) + 1)});
  }
  return ticks.size() < 2 && most_steps < 10 ? linear_ticks(range, 2 * most_steps, least_step)
                                             : ticks;
}

std::vector<Tick> logarithmic_ticks(Range powers) {
  const double decades = powers.length();
  const int stride = 1 + static_cast<int>(decades / 8);
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(powers.low)); power <= powers.high; ++power) {
    if (power % stride != 0) continue;
    for (int digit = 1; digit < (decades < 7 ? 10 : 2); ++digit) {
      const double place = power + std::log10(digit);
      if (place < powers.low || place > powers.high) continue;
      const double value = digit * std::pow(10, power);
      if (decades < 2.2) {
        ticks.push_back({value, digit <= 2 || digit == 5 ? rounded(value, 1) : ""});
      } else {
        ticks.push_back({value, digit == 1 ? power_of_ten(power) : ""});
      }
    }
  }
  return ticks;
}

bool is_logarithmic(const Axis& axis) {
  if (axis.range.empty() || axis.range.low <= 0) return false;
  return axis.spacing == Spacing::logarithmic ||
         (axis.spacing == Spacing::as_fits && axis.range.high > 8 * axis.range.low);
}

}  // namespace

Range with_length(Range range) {
  if (range.empty()) return {0, 1};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (size < 1e-290) return {0, 1};
  return range.length() > 1e-11 * size ? range
                                       : Range{range.low - size / 10, range.high + size / 10};
}

Scale::Scale(Axis axis, double length, double margin)
    : axis_(std::move(axis)),
      length_(length),
      logarithmic_(is_logarithmic(axis_)),
      shown_(with_length(axis_.range)) {
  if (logarithmic_) shown_ = {std::log10(shown_.low), std::log10(shown_.high)};
  const double room = margin * shown_.length();
  const bool from_zero = !logarithmic_ && shown_.low == 0 && axis_.grounded;
  shown_ = {shown_.low - (from_zero ? 0 : room), shown_.high + room};

  if (!axis_.ticks.empty()) return;
  if (logarithmic_ && shown_.length() > 0.9) {
    axis_.ticks = logarithmic_ticks(shown_);
  } else {
    const Range values =
        logarithmic_ ? Range{std::pow(10, shown_.low), std::pow(10, shown_.high)} : shown_;
    axis_.ticks = linear_ticks(values, std::clamp(length / 28, 2.0, 8.0),
                               axis_.spacing == Spacing::whole ? 1 : 0);
  }
}

double Scale::operator()(double value) const {
  return ((logarithmic_ ? std::log10(value) : value) - shown_.low) / shown_.length() * length_;
}

void Scale::draw(Drawing& drawing, Side side, Point corner) const {
  // A point at a distance along the axis, and out from the box.
  const auto at = [&](double along, double out) {
    if (side == Side::bottom) return Point{along, corner.y + out};
    return Point{side == Side::left ? -out : corner.x + out, corner.y - along};
  };
  double widest = 0;
  for (const Tick& tick : ticks()) widest = std::max(widest, text_width(tick.label) * font_size);
  const double needed = side == Side::bottom ? widest + 4 : 1.4 * font_size;
  const Anchor beside = side == Side::left ? Anchor::end : Anchor::start;

  std::string marks;
  std::vector<Tick> outwards = ticks();  // so that zero keeps its label
  std::ranges::stable_sort(outwards, {}, [](const Tick& tick) { return std::abs(tick.value); });
  Range taken;
  for (const Tick& tick : outwards) {
    const double along = (*this)(tick.value);
    marks += segment(at(along, 0), at(along, tick.label.empty() ? 2.5 : 4.5));
    if (tick.label.empty() || (along > taken.low - needed && along < taken.high + needed)) continue;
    drawing.text(at(along, side == Side::bottom ? 18 : 7), tick.label,
                 {side == Side::bottom ? Anchor::middle : beside});
    taken.include(along);
  }
  drawing.path(marks, axis_paint);
  drawing.text(at(length_ / 2, side == Side::bottom ? 37 : widest + 18),
               shortened(axis_.label, (length_ + 30) / font_size),
               {.upright = side != Side::bottom});
}

}  // namespace ensgen::report
