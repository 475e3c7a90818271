#include "report/view.hpp"

#include "core/format.hpp"
#include "report/chart.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

constexpr std::size_t map_pixels = 400;
constexpr std::size_t most_tabled_outputs = 16;

Palette stops_of(Colours colours) {
  if (colours == Colours::values) {
    return {0x440154, 0x482878, 0x3e4989, 0x31688e, 0x26828e,
            0x1f9e89, 0x35b779, 0x6ece58, 0xb5de2b, 0xfde725};
  }
  if (colours == Colours::magnitudes) {
    return {0x00224e, 0x123570, 0x3b496c, 0x575d6d, 0x707173,
            0x8a8678, 0xa59c74, 0xc3b369, 0xe1cc55, 0xfee838};
  }
  return {0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b};
}

Palette palette_of(Colours colours) {
  const Palette stops = stops_of(colours);
  Palette palette(Raster::unknown);
  for (std::size_t shade = 0; shade < palette.size(); ++shade) {
    const double place = (to_real(shade) + 0.5) / Raster::unknown * to_real(stops.size() - 1);
    const auto stop = static_cast<std::size_t>(place);
    for (const unsigned shift : {0U, 8U, 16U}) {
      const double channel =
          std::lerp((stops[stop] >> shift) & 0xFFU, (stops[stop + 1] >> shift) & 0xFFU,
                    place - std::floor(place));
      palette[shade] |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
    }
  }
  palette.insert(palette.end(), {0xdddddd, 0xffffff});  // unknown and outside
  return palette;
}

Drawing colour_bar(const Palette& palette, Range range, double height) {
  Matrix<std::uint8_t> shades(Raster::unknown, 1);
  for (std::uint8_t shade = 0; shade < Raster::unknown; ++shade) {
    shades(Raster::unknown - 1 - shade, 0) = shade;
  }
  const Point corner{11, height};
  Drawing bar;
  bar.image(corner, shades, palette);
  Scale({.range = range}, height).draw(bar, Side::right, corner);
  return bar;
}

double panel_width(const FieldRow& row) {
  if (row.fields.size() == 1) return 330;
  return row.fields.size() > 3 ? 185 : 240;
}

Range anchored(Range range, Colours colours) {
  if (colours == Colours::magnitudes) range.include(0.0);
  if (colours == Colours::differences)
    range = Range(range).include(-range.low).include(-range.high);
  return with_length(range);
}

/// The first of a row has the upward axis, and the last has the colour bar.
Drawing map(const Raster& raster, const Field& field, const FieldRow& row, Range range) {
  const auto rows = to_real(raster.rows());
  const auto columns = to_real(raster.columns());
  const double zoom = std::min(panel_width(row) / columns, 280 / rows);
  const Point size{std::round(zoom * columns), std::round(zoom * rows)};
  const auto scale = [&](std::size_t k, Range extent, double length) {
    return Scale({.label = coordinate_names.at(raster.axes().at(k)), .range = extent}, length);
  };
  const Palette palette = palette_of(row.colours);

  Drawing drawing;
  drawing.image(size, raster.paint(field.values, range), palette);
  scale(0, raster.across(), size.x).draw(drawing, Side::bottom, size);
  if (&field == &row.fields.front()) scale(1, raster.up(), size.y).draw(drawing, Side::left, size);
  add_title(drawing, field.title, size.x);
  if (&field == &row.fields.back()) {
    drawing.place({size.x + 12, 0}, colour_bar(palette, range, std::max(size.y, 90.0)));
  }
  return drawing;
}

Drawing curve(const Mesh& mesh, const Field& field, const FieldRow& row, Range range) {
  const bool numbered = mesh.dimension() == 0;
  const std::vector<double> x =
      numbered ? counting<double>(mesh.nodes(), 1) : mesh.coordinates.column(0);
  std::vector<std::size_t> order = counting(x.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t node) { return x[node]; });
  Series series{.mark = x.size() <= 30 ? Mark::marked_line : Mark::line};
  for (const std::size_t node : order) {
    series.x.push_back(x[node]);
    series.y.push_back(field.values[node]);
  }
  const Spacing spacing =
      numbered && range.high > 1e3 * range.low ? Spacing::as_fits : Spacing::linear;
  return drawn({field.title,
                numbered ? Axis{"output", Spacing::whole} : Axis{"x"},
                {.spacing = spacing, .range = range},
                {series}},
               {panel_width(row), 170});
}

}  // namespace

View::View(const Mesh& mesh) : mesh_(&mesh) {
  if (mesh.dimension() >= 2) raster_.emplace(mesh, map_pixels);
}

bool View::shows_fields() const {
  return mesh_->dimension() > 0 || mesh_->nodes() > most_tabled_outputs;
}

Range View::range_of(const std::vector<Field>& fields) const {
  Range range;
  for (const Field& field : fields) {
    const Range own = raster_ ? raster_->range_of(field.values) : Range().include(field.values);
    range.include(own.low).include(own.high);
  }
  return range;
}

std::vector<Drawing> View::panels(const std::vector<FieldRow>& rows) const {
  std::vector<Drawing> panels;
  for (const FieldRow& row : rows) {
    const Range range = row.range.empty() ? range_of(row.fields) : row.range;
    if (range.empty()) continue;
    for (const Field& field : row.fields) {
      panels.push_back(raster_ ? map(*raster_, field, row, anchored(range, row.colours))
                               : curve(*mesh_, field, row, range));
    }
  }
  return panels;
}

std::string View::remark() const {
  if (!raster_ || std::isnan(raster_->level())) return "";
  const bool scattered = mesh_->cells.rows() == 0 && mesh_->grid.empty();
  return formatted(" Maps show the {} {} = {:g}.", scattered ? "points nearest to" : "slice at",
                   coordinate_names.at(raster_->axes()[2]), raster_->level());
}

std::vector<Field> numbered_fields(const std::string& title, const Matrix<double>& rows,
                                   std::size_t most) {
  return mapped(counting(std::min(rows.rows(), most)), [&](std::size_t i) {
    return Field{formatted("{} {}", title, i + 1), mapped(rows.row(i))};
  });
}

}  // namespace ensgen::report
