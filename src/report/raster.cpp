#include "report/raster.hpp"

#include <utility>

#include "core/error.hpp"
#include "report/axis.hpp"

namespace ensgen::report {
namespace {

/// A strip that is longer than this many widths is stretched.
constexpr double most_elongation = 5;

Range extent(const Mesh& mesh, std::size_t axis) {
  return Range().include(mesh.coordinates.column(axis));
}

std::array<std::size_t, 3> axes_of(const Mesh& mesh) {
  if (mesh.dimension() == 2) return {0, 1, 2};
  const auto length = [&](std::size_t axis) { return extent(mesh, axis).length(); };
  const double z = 0.99 * length(2);  // A cube is cut across z.
  if (z <= std::min(length(0), length(1))) return {0, 1, 2};
  if (length(1) <= length(0)) return {0, 2, 1};
  return {1, 2, 0};
}

/// The pixels, of `count` in a line, whose centres may lie in the range.
std::pair<std::size_t, std::size_t> covered(double low, double high, std::size_t count) {
  const auto index = [&](double place) {
    return static_cast<std::size_t>(std::clamp(place, 0.0, to_real(count)));
  };
  return {index(std::ceil(low - 0.501)), index(high + 0.501)};
}

Point centre_of(std::size_t row, std::size_t column) {
  return {to_real(column) + 0.5, to_real(row) + 0.5};
}

double cross(Point origin, Point a, Point b) {
  return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

}  // namespace

Raster::Raster(const Mesh& mesh, std::size_t pixels) : axes_(axes_of(mesh)) {
  if (mesh.cells.columns() == 4) {
    level_ = extent(mesh, axes_[2]).middle();
    add_cut(mesh);
    if (triangles_.empty()) {  // The plane passed between two bodies.
      level_ = 0;
      for (std::size_t k = 0; k < 4; ++k)
        level_ += mesh.coordinates(mesh.corner(0, k), axes_[2]) / 4;
      add_cut(mesh);
    }
  } else if (mesh.cells.columns() == 3) {
    add_surface(mesh);
  } else if (!mesh.grid.empty()) {
    add_grid(mesh);
  } else {
    add_scattered(mesh);
    const double spacing = 1 / std::sqrt(to_real(vertices_.size()));
    const std::vector<Point> places = lay_out(mesh, pixels, std::min(spacing / 2, 0.04));
    const double radius = 1.2 * spacing * std::sqrt(to_real(rows() * columns()));
    fill_discs(places, std::clamp(radius, 1.5, 0.035 * to_real(pixels)));
    return;
  }
  fill_triangles(lay_out(mesh, pixels, 0));
}

void Raster::add_surface(const Mesh& mesh) {
  for (std::size_t node = 0; node < mesh.nodes(); ++node) vertices_.push_back({node, node, 0});
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    triangles_.push_back({mesh.corner(cell, 0), mesh.corner(cell, 1), mesh.corner(cell, 2)});
  }
}

void Raster::add_grid(const Mesh& mesh) {
  const std::array<std::size_t, 3> strides{1, mesh.grid[0], mesh.grid[0] * mesh.grid[1]};
  const std::size_t first =
      mesh.dimension() == 2 ? 0 : mesh.grid[axes_[2]] / 2 * strides.at(axes_[2]);
  if (mesh.dimension() == 3) level_ = mesh.coordinates(first, axes_[2]);
  const std::size_t width = mesh.grid[axes_[0]];
  for (std::size_t j = 0; j < mesh.grid[axes_[1]]; ++j) {
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t node = first + i * strides.at(axes_[0]) + j * strides.at(axes_[1]);
      const std::size_t here = vertices_.size();
      vertices_.push_back({node, node, 0});
      if (i == 0 || j == 0) continue;
      triangles_.push_back({here, here - 1, here - width - 1});
      triangles_.push_back({here, here - width, here - width - 1});
    }
  }
}

void Raster::add_cut(const Mesh& mesh) {
  const std::vector<double> heights = mesh.coordinates.column(axes_[2]);
  std::vector<std::size_t> below;
  std::vector<std::size_t> above;
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    below.clear();
    above.clear();
    for (std::size_t k = 0; k < 4; ++k) {
      const std::size_t node = mesh.corner(cell, k);
      (heights[node] > level_ ? above : below).push_back(node);
    }
    // The plane crosses three edges or four. In this order, four of them form a strip.
    const std::size_t first = vertices_.size();
    for (const std::size_t from : below) {
      for (const std::size_t to : above) {
        vertices_.push_back({from, to, (level_ - heights[from]) / (heights[to] - heights[from])});
      }
    }
    for (std::size_t k = first; k + 2 < vertices_.size(); ++k)
      triangles_.push_back({k, k + 1, k + 2});
  }
}

void Raster::add_scattered(const Mesh& mesh) {
  std::vector<std::size_t> nodes = counting(mesh.nodes());
  if (mesh.dimension() == 3 && extent(mesh, axes_[2]).length() > 0) {
    level_ = extent(mesh, axes_[2]).middle();
    std::ranges::stable_sort(nodes, {}, [&](std::size_t node) {
      return std::abs(mesh.coordinates(node, axes_[2]) - level_);
    });
    const auto layer = static_cast<std::size_t>(2 * std::pow(nodes.size(), 2.0 / 3));
    nodes.resize(std::min(layer, nodes.size()));
  }
  for (const std::size_t node : nodes) {
    triangles_.emplace_back().fill(vertices_.size());
    vertices_.push_back({node, node, 0});
  }
}

std::vector<Point> Raster::lay_out(const Mesh& mesh, std::size_t pixels, double margin) {
  const std::vector<double> x = mesh.coordinates.column(axes_[0]);
  const std::vector<double> y = mesh.coordinates.column(axes_[1]);
  const auto framed = [&](const std::vector<double>& values) {
    const Range range = with_length(Range().include(values));
    return Range{range.low - margin * range.length(), range.high + margin * range.length()};
  };
  across_ = framed(x);
  up_ = framed(y);
  const auto side = [&](const Range& range) {
    const double share = range.length() / std::max(across_.length(), up_.length());
    return std::round(to_real(pixels) * std::max(share, 1 / most_elongation));
  };
  const Point size{side(across_), side(up_)};
  pixels_ = Matrix<Pixel>(static_cast<std::size_t>(size.y), static_cast<std::size_t>(size.x));

  return mapped(vertices_, [&](const Vertex& vertex) {
    return Point{(vertex.of(x) - across_.low) / across_.length() * size.x,
                 (up_.high - vertex.of(y)) / up_.length() * size.y};
  });
}

void Raster::fill_triangles(const std::vector<Point>& places) {
  constexpr double slack = 1e-9;  // A pixel on an edge belongs to both sides.
  for (std::size_t t = 0; t < triangles_.size(); ++t) {
    const Point a = places[triangles_[t][0]];
    const Point b = places[triangles_[t][1]];
    const Point c = places[triangles_[t][2]];
    const double area = cross(a, b, c);
    if (std::abs(area) < slack * slack) continue;
    const auto [left, right] =
        covered(std::min({a.x, b.x, c.x}), std::max({a.x, b.x, c.x}), columns());
    const auto [top, bottom] =
        covered(std::min({a.y, b.y, c.y}), std::max({a.y, b.y, c.y}), rows());
    for (std::size_t i = top; i < bottom; ++i) {
      for (std::size_t j = left; j < right; ++j) {
        const double second = cross(a, centre_of(i, j), c) / area;
        const double third = cross(a, b, centre_of(i, j)) / area;
        if (std::min({second, third, 1 - second - third}) < -slack) continue;
        pixels_(i, j) = {narrow<std::int32_t>(t), static_cast<float>(second),
                         static_cast<float>(third)};
      }
    }
  }
}

void Raster::fill_discs(const std::vector<Point>& places, double radius) {
  Matrix<double> nearest(rows(), columns(), std::vector(rows() * columns(), radius * radius));
  for (std::size_t t = 0; t < places.size(); ++t) {
    const Point at = places[t];
    const auto [left, right] = covered(at.x - radius, at.x + radius, columns());
    const auto [top, bottom] = covered(at.y - radius, at.y + radius, rows());
    for (std::size_t i = top; i < bottom; ++i) {
      for (std::size_t j = left; j < right; ++j) {
        const Point centre = centre_of(i, j);
        const double squared = std::pow(centre.x - at.x, 2) + std::pow(centre.y - at.y, 2);
        if (squared >= nearest(i, j)) continue;
        nearest(i, j) = squared;
        pixels_(i, j) = {narrow<std::int32_t>(t)};
      }
    }
  }
}

Range Raster::range_of(std::span<const double> field) const {
  Range range;
  for (const Vertex& vertex : vertices_) range.include(vertex.of(field));
  return range;
}

Matrix<std::uint8_t> Raster::paint(std::span<const double> field, Range range) const {
  const auto shades = mapped(vertices_, [&](const Vertex& vertex) {
    return static_cast<float>((vertex.of(field) - range.low) / range.length() * unknown);
  });
  Matrix<std::uint8_t> picture(rows(), columns());
  std::ranges::transform(pixels_.values(), picture.values().begin(), [&](const Pixel& pixel) {
    if (pixel.triangle < 0) return outside;
    const auto [a, b, c] = triangles_[pixel.triangle];
    const float shade =
        shades[a] + pixel.second * (shades[b] - shades[a]) + pixel.third * (shades[c] - shades[a]);
    if (!std::isfinite(shade)) return unknown;
    return static_cast<std::uint8_t>(std::clamp<float>(shade, 0, unknown - 1));
  });
  return picture;
}

}  // namespace ensgen::report
