#include "transport/fourier_energy.hpp"

#include <cmath>
#include <numbers>

#include "algebra/dense.hpp"

namespace ensgen::transport {
namespace {

using algebra::product;
using algebra::transposed;
using std::numbers::pi;

std::size_t pair_of(std::size_t a, std::size_t b) {
  return std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b);
}

/// The products of a row of `a` and a row of `b`, over the number of points. With the same matrix
/// twice, they are in the order of `pair_of`.
Matrix<double> row_products(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> products(0, a.columns());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < (&a == &b ? i + 1 : b.rows()); ++j) {
      products.resize_rows(products.rows() + 1);
      for (std::size_t q = 0; q < a.columns(); ++q) {
        products(products.rows() - 1, q) = a(i, q) * b(j, q) / to_real(a.columns());
      }
    }
  }
  return products;
}

/// From coefficients to values.
Matrix<double> synthesis(const Matrix<double>& y, const Matrix<double>& coefficients,
                         const Matrix<double>& x) {
  return product(product(transposed(y), coefficients), x);
}

/// The sum of a field against each product of a row of y and a row of x.
Matrix<double> analysis(const Matrix<double>& y, const Matrix<double>& field,
                        const Matrix<double>& x) {
  return product(product(y, field), transposed(x));
}

/// The sum of two analyses, as one product.
Matrix<double> analyses(const Matrix<double>& y1, const Matrix<double>& field1,
                        const Matrix<double>& x1, const Matrix<double>& y2,
                        const Matrix<double>& field2, const Matrix<double>& x2) {
  const Matrix<double> across = beside(x1, x2);
  return product(beside(product(y1, field1), product(y2, field2)), transposed(across));
}

template <class Function>
Matrix<double> pointwise(const Matrix<double>& shape, const Function& function) {
  Matrix<double> field(shape.rows(), shape.columns());
  for (std::size_t q = 0; q < field.values().size(); ++q) field.values()[q] = function(q);
  return field;
}

/// Maps cell masses to the density's Fourier coefficients. Averaging over a cell damps each mode.
/// That is undone to fourth order for low frequencies, while the highest are treated as if the
/// masses were points at the cells' centres. Modes at or above the Nyquist frequency get zero.
Matrix<double> from_masses(const Waves& waves, std::size_t cells) {
  Matrix<double> map = waves.at(cells);
  for (std::size_t k = 1; k < map.rows(); ++k) {
    const double angle = waves.frequency(k) / to_real(cells);
    const bool resolved = angle < pi - 1e-9;
    for (double& value : map.row(k)) value *= resolved ? 1 + std::pow(std::sin(angle), 2) / 24 : 0;
  }
  return map;
}

}  // namespace

double Waves::frequency(std::size_t wave) const {
  return pi * to_real(periodic ? wave + wave % 2 : wave);
}

Matrix<double> Waves::at(std::size_t cells, bool slopes) const {
  Matrix<double> table(count(), cells);
  for (std::size_t k = 0; k < table.rows(); ++k) {
    const double size = (k == 0 ? 1 : std::numbers::sqrt2) * (slopes ? frequency(k) : 1);
    const bool sine = periodic && k > 0 && k % 2 == 0;
    const double phase = (slopes ? pi / 2 : 0) - (sine ? pi / 2 : 0);
    for (std::size_t q = 0; q < cells; ++q) {
      const double x = (to_real(q) + 0.5) / to_real(cells);
      table(k, q) = size * std::cos(frequency(k) * x + phase);
    }
  }
  return table;
}

FourierEnergy::Axis::Axis(std::size_t cell_count, bool periodic, std::size_t modes)
    : cells(cell_count),
      waves{periodic, cells > 1 ? modes : 0},
      root{periodic, waves.highest / 2},
      points(waves.count() + root.count() - 1),
      values(waves.at(points)),
      slopes(waves.at(points, true)),
      roots(root.at(points)),
      values_values(row_products(values, values)),
      slopes_slopes(row_products(slopes, slopes)),
      roots_roots(row_products(roots, roots)),
      values_roots(row_products(values, roots)),
      slopes_roots(row_products(slopes, roots)) {}

FourierEnergy::FourierEnergy(std::size_t rows, std::size_t columns, bool periodic,
                             std::size_t modes)
    : y_(rows, periodic, modes), x_(columns, periodic, modes) {
  for (std::size_t l = 0; l < y_.waves.count(); ++l) {
    for (std::size_t k = 0; k < x_.waves.count(); ++k) {
      scales_.push_back(1 / std::hypot(y_.waves.frequency(l), x_.waves.frequency(k)));
    }
  }
  scales_.front() = 0;
  matrix_ = Matrix<double>(scales_.size(), scales_.size());
}

double FourierEnergy::pose(const Matrix<double>& f) {
  const Matrix<double> coefficients =
      analysis(from_masses(y_.waves, y_.cells), f, from_masses(x_.waves, x_.cells));
  v_.resize(scales_.size());
  std::ranges::transform(coefficients.values(), scales_, v_.begin(), std::multiplies());
  const double size = std::sqrt(algebra::dot(v_, v_));
  for (double& value : v_) value /= size;
  return size;
}

/// Only the upper triangle. The constant, which is no unknown, gets a row of the identity.
void FourierEnergy::assemble(const Matrix<double>& mu) {
  const Matrix<double> by_pairs =
      analyses(y_.values_values, mu, x_.slopes_slopes, y_.slopes_slopes, mu, x_.values_values);
  const std::size_t n = x_.waves.count();
  for (std::size_t i = 0; i < matrix_.rows(); ++i) {
    for (std::size_t l = i / n; l < y_.waves.count(); ++l) {
      const std::span<const double> sums = by_pairs.row(pair_of(i / n, l));
      for (std::size_t k = 0; k < n; ++k) {
        matrix_(i, l * n + k) = scales_[i] * scales_[l * n + k] * sums[pair_of(i % n, k)];
      }
    }
  }
  matrix_(0, 0) = 1;
}

/// C, with a column for each of σ's waves: its integrals against a vector field · grad of each of
/// the potential's.
Matrix<double> FourierEnergy::coupling(const Matrix<double>& along_x,
                                       const Matrix<double>& along_y) const {
  const Matrix<double> by_pairs = analyses(y_.values_roots, along_x, x_.slopes_roots,
                                           y_.slopes_roots, along_y, x_.values_roots);
  const std::size_t n = x_.waves.count();
  const std::size_t wide = x_.root.count();
  Matrix<double> c(scales_.size(), unknowns());
  for (std::size_t i = 0; i < c.rows(); ++i) {
    for (std::size_t a = 0; a < y_.root.count(); ++a) {
      const double* const sums = &by_pairs(i / n * y_.root.count() + a, i % n * wide);
      for (std::size_t b = 0; b < wide; ++b) c(i, a * wide + b) = scales_[i] * sums[b];
    }
  }
  return c;
}

/// The integral of the weight against each two of σ's waves.
Matrix<double> FourierEnergy::root_products(const Matrix<double>& weight) const {
  const Matrix<double> by_pairs = analysis(y_.roots_roots, weight, x_.roots_roots);
  const std::size_t n = x_.root.count();
  Matrix<double> products(unknowns(), unknowns());
  for (std::size_t a = 0; a < products.rows(); ++a) {
    for (std::size_t l = 0; l < y_.root.count(); ++l) {
      const std::span<const double> sums = by_pairs.row(pair_of(a / n, l));
      for (std::size_t k = 0; k < n; ++k) products(a, l * n + k) = sums[pair_of(a % n, k)];
    }
  }
  return products;
}

std::optional<FourierEnergy::Point> FourierEnergy::at(std::vector<double> c) {
  const Matrix<double> sigma = synthesis(y_.roots, {y_.root.count(), x_.root.count(), c}, x_.roots);
  const std::span<const double> s = sigma.values();
  assemble(pointwise(sigma, [&](std::size_t q) { return s[q] * s[q] + floor; }));
  if (!factor_.factorise(matrix_)) return std::nullopt;
  std::vector<double> y = factor_.solve(v_);

  Point point{.value = algebra::dot(v_, y) + algebra::dot(c, c)};
  std::ranges::transform(y, scales_, y.begin(), std::multiplies());
  point.potential = {y_.waves.count(), x_.waves.count(), std::move(y)};
  const Matrix<double> slopes_x = synthesis(y_.values, point.potential, x_.slopes);
  const Matrix<double> slopes_y = synthesis(y_.slopes, point.potential, x_.values);
  const std::span<const double> gx = slopes_x.values();
  const std::span<const double> gy = slopes_y.values();

  // The gradient is 2 ∫ (1 - |g|²) σ against each wave, and the Hessian adds 8 C' T⁻¹ C to that
  // map.
  point.hessian = root_products(
      pointwise(sigma, [&](std::size_t q) { return 2 * (1 - gx[q] * gx[q] - gy[q] * gy[q]); }));
  point.gradient = algebra::times(point.hessian, c);
  const Matrix<double> coupled =
      coupling(pointwise(sigma, [&](std::size_t q) { return s[q] * gx[q]; }),
               pointwise(sigma, [&](std::size_t q) { return s[q] * gy[q]; }));
  const Matrix<double> curvature = factor_.inverse_form(coupled);
  for (std::size_t e = 0; e < curvature.values().size(); ++e) {
    point.hessian.values()[e] += 8 * curvature.values()[e];
  }
  point.c = std::move(c);
  return point;
}

Matrix<double> FourierEnergy::potential_on_cells(const Point& point) const {
  return synthesis(y_.waves.at(y_.cells), point.potential, x_.waves.at(x_.cells));
}

Flow FourierEnergy::flow_on_cells(const Point& point) const {
  Flow flow{synthesis(y_.root.at(y_.cells), {y_.root.count(), x_.root.count(), point.c},
                      x_.root.at(x_.cells)),
            synthesis(y_.waves.at(y_.cells), point.potential, x_.waves.at(x_.cells, true)),
            synthesis(y_.waves.at(y_.cells, true), point.potential, x_.waves.at(x_.cells))};
  for (std::size_t q = 0; q < flow.density.values().size(); ++q) {
    double& mu = flow.density.values()[q];
    mu = mu * mu + floor;
    flow.flux_x.values()[q] *= -mu;
    flow.flux_y.values()[q] *= -mu;
  }
  return flow;
}

}  // namespace ensgen::transport
