#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "algebra/simd.hpp"
#include "core/matrix.hpp"

// The grid problem is W = max { f·u : |G u| ≤ 1 } = min { Σ w |m| : G* m = f }. Each corner of the
// cells carries a patch of the four values of u around it. G gives the patch's slopes along x and
// y and its twist, scaled so that G* G is the five-point Laplacian.

namespace ensgen::transport {

using algebra::each;
using algebra::max_of;
using algebra::sum_of;
using algebra::vectorised;

template <class T>
using Array = algebra::AlignedVector<T>;

template <class T>
struct Triple {
  T x;
  T y;
  T twist;

  friend Triple operator+(Triple a, Triple b) { return {a.x + b.x, a.y + b.y, a.twist + b.twist}; }
  friend Triple operator-(Triple a, Triple b) { return {a.x - b.x, a.y - b.y, a.twist - b.twist}; }
  friend Triple operator*(T s, Triple a) { return {s * a.x, s * a.y, s * a.twist}; }
  friend T dot(Triple a, Triple b) { return a.x * b.x + a.y * b.y + a.twist * b.twist; }
  friend T norm(Triple a) { return std::sqrt(dot(a, a)); }
};

/// A triple on each patch.
template <class T>
struct Triples {
  explicit Triples(std::size_t size) : x(size), y(size), twist(size) {}

  Triple<T> operator[](std::size_t p) const { return {x[p], y[p], twist[p]}; }

  template <class From>
  void set(std::size_t p, Triple<From> value) {
    x[p] = static_cast<T>(value.x);
    y[p] = static_cast<T>(value.y);
    twist[p] = static_cast<T>(value.twist);
  }

  Array<T> x;
  Array<T> y;
  Array<T> twist;
};

/// Cells and patches share one flat index, so that every loop is one long vectorised run. The cells
/// have a ring of ghosts, which copy the cell inside a wall or wrap around. Patch p has the cell p
/// at its lower left. An index that is no patch has the weight 0 and no slope. Patches on a wall
/// have half the weight; if the grid is periodic, they come as pairs of equal twins.
struct Layout {
  std::size_t rows;
  std::size_t columns;
  bool periodic;

  std::size_t stride() const { return columns + 2; }
  std::size_t cells() const { return rows * columns; }

  /// Of loops over the patches, in whole registers.
  std::size_t length() const { return ((rows + 1) * stride() + 15) / 16 * 16; }

  /// Of any array.
  std::size_t size() const { return length() + stride() + 16; }

  std::size_t cell(std::size_t row, std::size_t column) const {
    return (row + 1) * stride() + column + 1;
  }

  template <class T>
  void fill_ghosts(Array<T>& u) const {
    for (std::size_t row = 0; row < rows; ++row) {
      T* const line = &u[cell(row, 0) - 1];
      line[0] = line[periodic ? columns : 1];
      line[columns + 1] = line[periodic ? 1 : columns];
    }
    std::copy_n(&u[(periodic ? rows : 1) * stride()], stride(), u.begin());
    std::copy_n(&u[(periodic ? 1 : rows) * stride()], stride(), &u[(rows + 1) * stride()]);
  }

  /// Sets the cells, and leaves the ghosts.
  void spread(const Matrix<double>& values, Array<double>& u) const;
  Matrix<double> gather(const Array<double>& u) const;
};

/// G and G*. It is small, so that a loop can keep a copy in registers.
template <class T>
struct Differences {
  explicit Differences(const Layout& layout)
      : stride(layout.stride()),
        scale{static_cast<T>(layout.columns) / 2, static_cast<T>(layout.rows) / 2,
              static_cast<T>(std::hypot(layout.rows, layout.columns) / 2)} {}

  /// (G u)[p], where p has the weight w.
  Triple<T> gradient(const Array<T>& u, std::size_t p, T w) const {
    const T low = u[p + 1] - u[p];
    const T high = u[p + stride + 1] - u[p + stride];
    const T rise = (u[p + stride] - u[p]) + (u[p + stride + 1] - u[p + 1]);
    return static_cast<T>(w > 0) *
           Triple<T>{scale.x * (low + high), scale.y * rise, scale.twist * (high - low)};
  }

  /// out = factor × f + sign × G* m on the cells. The ghosts get numbers that mean nothing.
  void combine(const Layout& layout, T factor, const Array<T>& f, T sign, const Triples<T>& m,
               Array<T>& out) const {
    each(layout.rows * stride, [&, s = stride, c = sign * scale, factor](std::size_t p) {
      const Triple<T> rising = m[p] - m[p + s + 1];
      const Triple<T> falling = m[p + s] - m[p + 1];
      const T twist = (m.twist[p] + m.twist[p + s + 1]) - (m.twist[p + s] + m.twist[p + 1]);
      out[p + s + 1] = factor * f[p + s + 1] + c.x * (rising.x + falling.x) +
                       c.y * (rising.y - falling.y) + c.twist * twist;
    });
  }

  std::size_t stride;
  Triple<T> scale;
};

/// w
template <class T>
Array<T> patch_weights(const Layout& layout);

}  // namespace ensgen::transport
