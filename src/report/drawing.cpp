#include "report/drawing.hpp"

#include <array>
#include <format>
#include <ranges>
#include <stdexcept>

#include <zlib.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "report/wording.hpp"

namespace ensgen::report {
namespace {

using Octets = std::vector<std::uint8_t>;

void append_big_endian(Octets& bytes, std::size_t value, unsigned length = 4) {
  while (length-- > 0) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * length)));
}

void append_chunk(Octets& file, std::string_view type, const Octets& data) {
  append_big_endian(file, data.size());
  const std::size_t start = file.size();
  file.insert(file.end(), type.begin(), type.end());
  file.insert(file.end(), data.begin(), data.end());
  append_big_endian(file, crc32_z(0, &file[start], file.size() - start));
}

Octets deflated(const Matrix<std::uint8_t>& pixels) {
  Octets rows;
  for (std::size_t i = 0; i < pixels.rows(); ++i) {
    rows.push_back(0);  // no filter
    rows.insert(rows.end(), pixels.row(i).begin(), pixels.row(i).end());
  }
  uLongf size = compressBound(rows.size());
  Octets packed(size);
  if (compress2(packed.data(), &size, rows.data(), rows.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::runtime_error("cannot compress an image");
  }
  packed.resize(size);
  return packed;
}

Octets png(const Matrix<std::uint8_t>& pixels, const Palette& palette) {
  Octets header;
  append_big_endian(header, pixels.columns());
  append_big_endian(header, pixels.rows());
  header.insert(header.end(), {8, 3, 0, 0, 0});  // bytes that index a palette
  Octets colours;
  for (const std::uint32_t colour : palette) append_big_endian(colours, colour, 3);
  Octets opacities(palette.size() - 1, 255);
  opacities.push_back(0);

  Octets file{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  append_chunk(file, "IHDR", header);
  append_chunk(file, "PLTE", colours);
  append_chunk(file, "tRNS", opacities);
  append_chunk(file, "IDAT", deflated(pixels));
  append_chunk(file, "IEND", {});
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
  return std::format(R"({}<tspan dy="-5" font-size="9.5">{}</tspan>)", escaped(words), power);
}

}  // namespace

void Drawing::text(Point at, std::string_view words, Lettering lettering) {
  if (words.empty()) return;
  constexpr std::array anchors{"start", "middle", "end"};
  const auto anchor = static_cast<std::size_t>(lettering.anchor);
  const double width = text_width(words) * font_size * (lettering.bold ? bold_widening : 1);
  const double start = -width * static_cast<double>(anchor) / 2;
  const double half_height = 0.7 * font_size;
  if (lettering.upright) {
    across_.include(at.x - half_height).include(at.x + half_height);
    down_.include(at.y - start).include(at.y - start - width);
  } else {
    across_.include(at.x + start).include(at.x + start + width);
    down_.include(at.y - half_height).include(at.y + half_height);
  }
  body_ += std::format(
      "<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}{}>{}</text>\n", at.x,
      at.y + 0.35 * font_size, anchors.at(anchor), lettering.bold ? R"( font-weight="bold")" : "",
      lettering.upright ? std::format(" transform=\"rotate(-90 {:.1f} {:.1f})\"", at.x, at.y) : "",
      with_raised_power(words));
}

void Drawing::path(std::string_view data, std::string_view paint) {
  if (!data.empty()) body_ += std::format("<path d=\"{}\" {}/>\n", data, paint);
}

void Drawing::frame(Point corner) {
  across_.include(corner.x);
  down_.include(corner.y);
  path(std::format("M0 0H{:.1f}V{:.1f}H0Z", corner.x, corner.y), axis_paint);
}

void Drawing::image(Point corner, const Matrix<std::uint8_t>& pixels, const Palette& palette) {
  body_ += std::format(R"(<image width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" )",
                       corner.x, corner.y);
  body_ += "xlink:href=\"data:image/png;base64," + base64(png(pixels, palette)) + "\"/>\n";
  frame(corner);
}

void Drawing::place(Point origin, const Drawing& part) {
  across_.include(origin.x + part.across_.low).include(origin.x + part.across_.high);
  down_.include(origin.y + part.down_.low).include(origin.y + part.down_.high);
  body_ += std::format("<g transform=\"translate({:.1f} {:.1f})\">\n", origin.x, origin.y);
  body_.append(part.body_).append("</g>\n");
}

std::string Drawing::svg(std::string_view attributes) const {
  constexpr double margin = 4;
  return std::format(
             "<svg {0} width=\"{3:.0f}\" height=\"{4:.0f}\" viewBox=\"{1:.0f} {2:.0f} {3:.0f} "
             "{4:.0f}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{5}\">\n",
             attributes, across_.low - margin, down_.low - margin, across_.length() + 2 * margin,
             down_.length() + 2 * margin, font_size) +
         body_ + "</svg>\n";
}

std::string segment(Point from, Point to) {
  return std::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y);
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
