#include "report/drawing.hpp"

#include <array>
#include <ranges>
#include <stdexcept>

#include <png.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/scope/scope_exit.hpp>

#include "core/format.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

using Octets = std::vector<std::uint8_t>;

/// The palette's last colour is transparent.
Octets png(const Matrix<std::uint8_t>& pixels, const Palette& palette) {
  const auto colours = mapped(palette, [](std::uint32_t colour) {
    return png_color{static_cast<png_byte>(colour >> 16U), static_cast<png_byte>(colour >> 8U),
                     static_cast<png_byte>(colour)};
  });
  Octets opacities(palette.size(), 255);
  opacities.back() = 0;
  Octets file;

  const auto fail = [](png_struct*, const char* why) { throw std::runtime_error(why); };
  const auto write = [](png_struct* from, png_byte* bytes, std::size_t count) {
    extend(*static_cast<Octets*>(png_get_io_ptr(from)), std::span(bytes, count));
  };
  png_struct* writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
  png_info* info = png_create_info_struct(writer);
  const boost::scope::scope_exit release([&] { png_destroy_write_struct(&writer, &info); });
  png_set_write_fn(writer, &file, write, nullptr);
  png_set_compression_level(writer, 1);  // The simplified interface has nothing as fast.
  png_set_IHDR(writer, info, narrow<png_uint_32>(pixels.columns()),
               narrow<png_uint_32>(pixels.rows()), 8, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_PLTE(writer, info, colours.data(), narrow<int>(colours.size()));
  png_set_tRNS(writer, info, opacities.data(), narrow<int>(opacities.size()), nullptr);
  png_write_info(writer, info);
  for (std::size_t i = 0; i < pixels.rows(); ++i) png_write_row(writer, pixels.row(i).data());
  png_write_end(writer, info);
  return file;
}

std::string base64(const Octets& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits =
      iterators::base64_from_binary<iterators::transform_width<Octets::const_iterator, 6, 8>>;
  std::string text;
  std::copy(Digits(bytes.begin()), Digits(bytes.end()), std::back_inserter(text));
  return text.append((4 - text.size() % 4) % 4, '=');
}

/// Few fonts have every superscript, and a mixture of fonts looks ragged.
std::string with_raised_power(std::string_view words) {
  std::string power;
  for (const std::string_view letter : letters_of(words) | std::views::reverse) {
    const auto* const found = std::ranges::find(superscripts, letter);
    if (found == superscripts.end()) break;
    power.insert(
        0, letter == superscripts.back() ? "−" : std::to_string(found - superscripts.begin()));
    words.remove_suffix(letter.size());
  }
  if (power.empty()) return escaped(words);
  return formatted(R"({}<tspan dy="-5" font-size="9.5">{}</tspan>)", escaped(words), power);
}

}  // namespace

void Drawing::text(Point at, std::string_view words, Lettering lettering) {
  if (words.empty()) return;
  constexpr std::array anchors{"start", "middle", "end"};
  const auto anchor = static_cast<std::size_t>(lettering.anchor);
  const double width = text_width(words) * font_size * (lettering.bold ? bold_widening : 1);
  const double start = -width * to_real(anchor) / 2;
  const double half_height = 0.7 * font_size;
  if (lettering.upright) {
    across_.include(at.x - half_height).include(at.x + half_height);
    down_.include(at.y - start).include(at.y - start - width);
  } else {
    across_.include(at.x + start).include(at.x + start + width);
    down_.include(at.y - half_height).include(at.y + half_height);
  }
  body_ += formatted(
      "<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}{}>{}</text>\n", at.x,
      at.y + 0.35 * font_size, anchors.at(anchor), lettering.bold ? R"( font-weight="bold")" : "",
      lettering.upright ? formatted(" transform=\"rotate(-90 {:.1f} {:.1f})\"", at.x, at.y) : "",
      with_raised_power(words));
}

void Drawing::path(std::string_view data, std::string_view paint) {
  if (!data.empty()) body_ += formatted("<path d=\"{}\" {}/>\n", data, paint);
}

void Drawing::frame(Point corner) {
  across_.include(corner.x);
  down_.include(corner.y);
  path(formatted("M0 0H{:.1f}V{:.1f}H0Z", corner.x, corner.y), axis_paint);
}

void Drawing::image(Point corner, const Matrix<std::uint8_t>& pixels, const Palette& palette) {
  body_ += formatted(R"(<image width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" )",
                     corner.x, corner.y);
  body_ += "xlink:href=\"data:image/png;base64," + base64(png(pixels, palette)) + "\"/>\n";
  frame(corner);
}

void Drawing::place(Point origin, const Drawing& part) {
  across_.include(origin.x + part.across_.low).include(origin.x + part.across_.high);
  down_.include(origin.y + part.down_.low).include(origin.y + part.down_.high);
  body_ += formatted("<g transform=\"translate({:.1f} {:.1f})\">\n", origin.x, origin.y);
  body_.append(part.body_).append("</g>\n");
}

std::string Drawing::svg(std::string_view attributes) const {
  constexpr double margin = 4;
  return formatted(
             "<svg {0} width=\"{3:.0f}\" height=\"{4:.0f}\" viewBox=\"{1:.0f} {2:.0f} {3:.0f} "
             "{4:.0f}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{5}\">\n",
             attributes, across_.low - margin, down_.low - margin, across_.length() + 2 * margin,
             down_.length() + 2 * margin, font_size) +
         body_ + "</svg>\n";
}

std::string segment(Point from, Point to) {
  return formatted("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y);
}

Drawing arranged(const std::vector<Drawing>& panels, std::size_t columns) {
  constexpr double gap = 14;
  std::vector<Range> across(columns, {0, 0});
  std::vector<Range> down((panels.size() + columns - 1) / columns, {0, 0});
  for (std::size_t i = 0; i < panels.size(); ++i) {
    across[i % columns].include(panels[i].across().low).include(panels[i].across().high);
    down[i / columns].include(panels[i].down().low).include(panels[i].down().high);
  }
  const auto origin = [](const std::vector<Range>& extents, std::size_t index) {
    double place = -extents[index].low;
    for (std::size_t i = 0; i < index; ++i) place += extents[i].length() + gap;
    return std::round(place);
  };
  Drawing all;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    all.place({origin(across, i % columns), origin(down, i / columns)}, panels[i]);
  }
  return all;
}

}  // namespace ensgen::report
