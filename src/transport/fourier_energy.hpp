#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "algebra/cholesky.hpp"
#include "core/matrix.hpp"
#include "transport/w1.hpp"

namespace ensgen::transport {

/// Orthonormal waves on the unit interval, lowest first: cosines between walls, or a constant and
/// then a cosine and a sine of each frequency on a circle.
struct Waves {
  bool periodic;
  std::size_t highest;

  std::size_t count() const { return (periodic ? 2 : 1) * highest + 1; }
  double frequency(std::size_t wave) const;

  /// A row for each wave, at the midpoints of equal cells: its values, or its slopes.
  Matrix<double> at(std::size_t cells, bool slopes = false) const;
};

/// The transport energy F(c) = v' T⁻¹ v + c·c of the density μ = σ² + δ.
///
/// σ has the coefficients c in products of waves up to half the potential's highest mode. T is the
/// Galerkin matrix of -div(μ grad) and v has the coefficients of f, both with each of the
/// potential's waves divided by its frequency. Integrals are midpoint sums that are exact here, and
/// are taken one axis at a time.
class FourierEnergy {
 public:
  static constexpr double floor = 1e-5;  // δ, for |v| = 1

  /// An axis with one cell has no modes.
  FourierEnergy(std::size_t rows, std::size_t columns, bool periodic, std::size_t modes);

  /// Takes cell masses. Returns |v|, by which it
  /// divides v.
  double pose(const Matrix<double>& f);

  std::size_t unknowns() const { return y_.root.count() * x_.root.count(); }

  struct Point {
    std::vector<double> c;
    double value = 0;
    std::vector<double> gradient;
    Matrix<double> hessian;
    Matrix<double> potential;  // its coefficients, a row for each wave in y
  };

  /// Empty if rounding leaves T indefinite.
  std::optional<Point> at(std::vector<double> c);

  Matrix<double> potential_on_cells(const Point& point) const;
  Flow flow_on_cells(const Point& point) const;

 private:
  /// Tables at the quadrature points. A product of two has a row for each pair of waves.
  struct Axis {
    Axis(std::size_t cell_count, bool periodic, std::size_t modes);

    std::size_t cells;
    Waves waves;
    Waves root;  // of σ
    std::size_t points;
    Matrix<double> values;
    Matrix<double> slopes;
    Matrix<double> roots;
    Matrix<double> values_values;  // each unordered pair once
    Matrix<double> slopes_slopes;
    Matrix<double> roots_roots;
    Matrix<double> values_roots;
    Matrix<double> slopes_roots;
  };

  void assemble(const Matrix<double>& mu);
  Matrix<double> coupling(const Matrix<double>& along_x, const Matrix<double>& along_y) const;
  Matrix<double> root_products(const Matrix<double>& weight) const;

  Axis y_;
  Axis x_;
  std::vector<double> scales_;  // 1 / frequency of each product of waves, and 0 for the constant
  std::vector<double> v_;
  Matrix<double> matrix_;  // T
  algebra::Cholesky factor_;
};

}  // namespace ensgen::transport
