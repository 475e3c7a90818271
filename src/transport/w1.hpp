#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/matrix.hpp"

// The Wasserstein-1 distance between masses a and b on the cells of the unit square, with a row
// for each y. One row or one column is the unit interval. It depends on f = a - b alone: with
// -div(μ grad u) = f, it is half the least transport energy ∫ f u + ∫ μ. Nothing is collective.

#pragma GCC visibility push(default)  // It is part of the installed library.

namespace ensgen::transport {

enum class Method : std::uint8_t {
  /// Finite differences, with certified bounds.
  grid,
  /// The thesis's Galerkin method, for smooth densities.
  fourier,
};

struct Options {
  Method method = Method::grid;
  bool periodic = false;
  /// For the grid method: the gap between the bounds, relative to the upper one.
  double tolerance = 1e-4;
  /// For the Fourier method: the potential's highest mode along each axis.
  std::optional<std::size_t> modes;
};

/// They bracket the optimum of the grid problem, not the distance between point masses.
struct Bounds {
  double lower;
  double upper;
};

struct Distance {
  double value = 0;
  std::optional<Bounds> bounds;
  std::size_t iterations = 0;
  bool converged = true;

  void scale(double factor);
};

/// At the cells' centres. The flux carries a to b, and the density's mean is the distance.
struct Flow {
  Matrix<double> density;
  Matrix<double> flux_x;
  Matrix<double> flux_y;

  void scale(double factor);
};

/// Where a solver stood when it finished. Only a solver of the same shape and options can read it.
using WarmStart = std::vector<double>;

/// Keeps its plans and memory from one solve to the next. Make solvers on one thread at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  /// f is finite, and any mean that it has is removed. Without a start, the result does not depend
  /// on earlier solves. A start from a similar f saves iterations.
  Distance solve(Matrix<double> f, const WarmStart& start = {});

  // Of the last solve.

  /// It has mean zero, and is the distance's gradient with respect to a.
  Matrix<double> potential() const;
  Flow flow() const;
  WarmStart warm_start() const { return scale_ > 0 ? unit_warm_start() : WarmStart(); }

 protected:
  // These work with an f of mean 0 whose absolute values add up to 1.
  virtual Distance solve_unit(const Matrix<double>& f, const WarmStart& start) = 0;
  virtual Matrix<double> unit_potential() const = 0;
  virtual Flow unit_flow() const = 0;
  virtual WarmStart unit_warm_start() const { return {}; }
  virtual bool has_bounds() const { return true; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  double scale_ = 0;
};

/// Throws InputError for more modes than fit in memory.
std::unique_ptr<Solver> make_solver(std::size_t rows, std::size_t columns, const Options& options);

/// a - b, with each scaled to total 1. Throws InputError, with the name and the cell or the shapes,
/// unless they match and each is finite and not negative, with some mass.
Matrix<double> difference(Matrix<double> a, const std::string& a_name, Matrix<double> b,
                          const std::string& b_name);

}  // namespace ensgen::transport

#pragma GCC visibility pop
