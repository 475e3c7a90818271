#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "report/drawing.hpp"
#include "report/mesh.hpp"

namespace ensgen::report {

/// Where each pixel of a picture of a mesh takes its value from. Finding that is the costly part,
/// and it serves every field.
///
/// A solid is cut through its middle, across its shortest side. Scattered points become discs.
class Raster {
 public:
  /// Needs two or three coordinates. `pixels` is the length of the picture's longer side.
  Raster(const Mesh& mesh, std::size_t pixels);

  /// The coordinates that run across and up, and then the one that is cut.
  const std::array<std::size_t, 3>& axes() const { return axes_; }
  const Range& across() const { return across_; }
  const Range& up() const { return up_; }
  /// Where a solid is cut; NaN for anything else.
  double level() const { return level_; }
  std::size_t rows() const { return pixels_.rows(); }
  std::size_t columns() const { return pixels_.columns(); }

  /// Of the values that can be seen.
  Range range_of(std::span<const double> field) const;

  /// The range spans the values from 0 up to `unknown`, which stands for one that is not finite.
  Matrix<std::uint8_t> paint(std::span<const double> field, Range range) const;
  static constexpr std::uint8_t unknown = 254;
  static constexpr std::uint8_t outside = 255;

 private:
  /// A share of the way from one node to another.
  struct Vertex {
    std::size_t from;
    std::size_t to;
    double share;

    double of(std::span<const double> field) const {
      return share == 0 ? field[from] : field[from] + share * (field[to] - field[from]);
    }
  };
  using Triangle = std::array<std::size_t, 3>;
  struct Pixel {
    std::int32_t triangle = -1;
    float second = 0;  // barycentric weights
    float third = 0;
  };

  void add_surface(const Mesh& mesh);
  void add_grid(const Mesh& mesh);
  void add_cut(const Mesh& mesh);
  void add_scattered(const Mesh& mesh);
  std::vector<Point> lay_out(const Mesh& mesh, std::size_t pixels, double margin);
  void fill_triangles(const std::vector<Point>& places);
  void fill_discs(const std::vector<Point>& places, double radius);

  std::array<std::size_t, 3> axes_;
  double level_ = NAN;
  Range across_;
  Range up_;
  std::vector<Vertex> vertices_;
  std::vector<Triangle> triangles_;
  Matrix<Pixel> pixels_;
};

}  // namespace ensgen::report
