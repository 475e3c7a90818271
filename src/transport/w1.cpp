#include "transport/w1.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/format.hpp"
#include "transport/solvers.hpp"

namespace ensgen::transport {
namespace {

void remove_mean(std::span<double> values) {
  const double mean = std::reduce(values.begin(), values.end()) / to_real(values.size());
  for (double& value : values) value -= mean;
}

Matrix<double> normalised(Matrix<double> masses, const std::string& name) {
  double largest = 0;
  for (std::size_t i = 0; i < masses.rows(); ++i) {
    for (std::size_t j = 0; j < masses.columns(); ++j) {
      const double mass = masses(i, j);
      if (!std::isfinite(mass) || mass < 0) {
        throw input_error(
            "{}: the cell in row {}, column {} is {}, but a mass is finite and not "
            "negative",
            name, i + 1, j + 1, mass);
      }
      largest = std::max(largest, mass);
    }
  }
  if (largest == 0) throw InputError(name + " is empty: no cell has any mass");
  // A power of two changes no digit, and keeps the total within range.
  const int exponent = std::ilogb(largest);
  for (double& mass : masses.values()) mass = std::ldexp(mass, -exponent);
  const double total = std::reduce(masses.values().begin(), masses.values().end());
  for (double& mass : masses.values()) mass /= total;
  return masses;
}

}  // namespace

void Distance::scale(double factor) {
  value *= factor;
  if (bounds) bounds = {bounds->lower * factor, bounds->upper * factor};
}

void Flow::scale(double factor) {
  for (Matrix<double>* field : {&density, &flux_x, &flux_y}) {
    for (double& value : field->values()) value *= factor;
  }
}

Distance Solver::solve(Matrix<double> f, const WarmStart& start) {
  rows_ = f.rows();
  columns_ = f.columns();
  const std::span<double> values = f.values();
  remove_mean(values);
  scale_ = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                 [](double value) { return std::abs(value); });
  if (!std::isfinite(scale_)) throw std::invalid_argument("masses that are not finite");
  const auto [low, high] = std::ranges::minmax(values);
  if (low == high) {
    scale_ = 0;
    return {.bounds = has_bounds() ? std::optional(Bounds{}) : std::nullopt};
  }
  for (double& value : values) value /= scale_;
  remove_mean(values);  // What the first pass left is rounding, but f may be no larger than that.

  Distance found = solve_unit(f, start);
  found.scale(scale_);
  return found;
}

Matrix<double> Solver::potential() const {
  if (scale_ == 0) return {rows_, columns_};
  Matrix<double> u = unit_potential();
  remove_mean(u.values());
  return u;
}

Flow Solver::flow() const {
  if (scale_ == 0) return {{rows_, columns_}, {rows_, columns_}, {rows_, columns_}};
  Flow found = unit_flow();
  found.scale(scale_);
  return found;
}

std::unique_ptr<Solver> make_solver(std::size_t rows, std::size_t columns, const Options& options) {
  if (options.method == Method::fourier) return fourier_solver(rows, columns, options);
  if (rows == 1 || columns == 1) return line_solver(options.periodic);
  return grid_solver(rows, columns, options);
}

Matrix<double> difference(Matrix<double> a, const std::string& a_name, Matrix<double> b,
                          const std::string& b_name) {
  const auto is_line = [](const Matrix<double>& m) { return m.rows() == 1 || m.columns() == 1; };
  if (a.values().size() != b.values().size() ||
      (a.rows() != b.rows() && !(is_line(a) && is_line(b)))) {
    throw input_error("the shapes differ: {} is {} x {} and {} is {} x {} (rows x columns)", a_name,
                      a.rows(), a.columns(), b_name, b.rows(), b.columns());
  }
  a = normalised(std::move(a), a_name);
  b = normalised(std::move(b), b_name);
  std::ranges::transform(a.values(), b.values(), a.values().begin(), std::minus());
  return a;
}

}  // namespace ensgen::transport
