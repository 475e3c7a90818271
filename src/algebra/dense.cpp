#include "algebra/dense.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/format.hpp"

// Fortran takes every argument by reference, and sees each of our matrices as its transpose.
// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {
using Flag = const char*;
using Int = const int&;
void dgemm_(Flag, Flag, Int, Int, Int, const double&, const double*, Int, const double*, Int,
            const double&, double*, Int);
void dsyrk_(Flag, Flag, Int, Int, const double&, const double*, Int, const double&, double*, Int);
void dtrmm_(Flag, Flag, Flag, Flag, Int, Int, const double&, const double*, Int, double*, Int);
void dpotrf_(Flag, Int, double*, Int, int&);
void dpotri_(Flag, Int, double*, Int, int&);
void dsyevr_(Flag, Flag, Flag, Int, double*, Int, const double&, const double&, Int, Int,
             const double&, int&, double*, double*, Int, int*, double*, Int, int*, Int, int&);
void dgesdd_(Flag, Int, Int, double*, Int, double*, double*, Int, double*, Int, double*, Int, int*,
             int&);
void dgeqrf_(Int, Int, double*, Int, double*, double*, Int, int&);
void dorgqr_(Int, Int, Int, double*, Int, const double*, double*, Int, int&);
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

namespace ensgen::algebra {
namespace {

int size(std::size_t count) { return narrow<int>(count); }
int leading(std::size_t stride) { return std::max(1, size(stride)); }

std::pair<std::size_t, std::size_t> shape(const View& view) {
  return view.transposed ? std::pair(view.columns, view.rows) : std::pair(view.rows, view.columns);
}

void mirror_lower(Matrix<double>& matrix) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) matrix(j, i) = matrix(i, j);
  }
}

/// Calls a routine twice: to ask for the size of its workspace, and then with that workspace.
template <class Routine>
void with_workspace(const char* name, const Routine& routine) {
  double wanted = 0;
  int info = 0;
  routine(&wanted, -1, info);
  std::vector<double> work(static_cast<std::size_t>(wanted) + 1);
  routine(work.data(), size(work.size()), info);
  if (info != 0) throw std::runtime_error(formatted("LAPACK's {} failed ({})", name, info));
}

}  // namespace

View transposed(View view) {
  view.transposed = !view.transposed;
  return view;
}

View rows_of(View view, std::size_t first, std::size_t count) {
  if (first + count > shape(view).first) throw std::length_error("rows beyond the matrix");
  if (view.data != nullptr) view.data += first * (view.transposed ? 1 : view.stride);
  (view.transposed ? view.columns : view.rows) = count;
  return view;
}

Matrix<double> copy_of(View view) {
  const auto [rows, columns] = shape(view);
  Matrix<double> copy(rows, columns);
  for (std::size_t i = 0; i < view.rows; ++i) {
    for (std::size_t j = 0; j < view.columns; ++j) {
      (view.transposed ? copy(j, i) : copy(i, j)) = view.data[i * view.stride + j];
    }
  }
  return copy;
}

Matrix<double> leading_columns(const Matrix<double>& matrix, std::size_t count) {
  View view(matrix);
  view.columns = count;
  return copy_of(view);
}

void multiply(Matrix<double>& out, View a, View b, double keep) {
  const auto [rows, inner] = shape(a);
  if (shape(b) != std::pair(inner, out.columns()) || rows != out.rows()) {
    throw std::length_error("matrices of shapes that do not fit");
  }
  dgemm_(b.transposed ? "T" : "N", a.transposed ? "T" : "N", size(out.columns()), size(rows),
         size(inner), 1, b.data, leading(b.stride), a.data, leading(a.stride), keep,
         out.values().data(), leading(out.columns()));
}

Matrix<double> product(View a, View b) {
  Matrix<double> out(shape(a).first, shape(b).second);
  multiply(out, a, b);
  return out;
}

std::vector<double> times(const Matrix<double>& matrix, std::span<const double> vector) {
  std::vector<double> image(matrix.rows());
  for (std::size_t i = 0; i < image.size(); ++i) image[i] = dot(matrix.row(i), vector);
  return image;
}

Matrix<double> gram(View a) {
  const auto [rows, inner] = shape(a);
  Matrix<double> out(rows, rows);
  dsyrk_("U", a.transposed ? "N" : "T", size(rows), size(inner), 1, a.data, leading(a.stride), 0,
         out.values().data(), leading(rows));
  mirror_lower(out);
  return out;
}

std::vector<double> quadratic_forms(const Matrix<double>& rows, Matrix<double> symmetric) {
  // S = T + T' for a triangular T, which halves the work.
  const std::size_t n = rows.columns();
  for (std::size_t i = 0; i < n; ++i) symmetric(i, i) /= 2;
  Matrix<double> images = rows;
  dtrmm_("L", "U", "N", "N", size(n), size(rows.rows()), 2, symmetric.values().data(), leading(n),
         images.values().data(), leading(n));
  std::vector<double> forms(rows.rows());
  for (std::size_t i = 0; i < forms.size(); ++i) forms[i] = dot(rows.row(i), images.row(i));
  return forms;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

std::optional<Inverse> invert(Matrix<double> symmetric) {
  const std::size_t n = symmetric.rows();
  int info = 0;
  dpotrf_("U", size(n), symmetric.values().data(), leading(n), info);
  double log_determinant = 0;
  for (std::size_t i = 0; i < n; ++i) log_determinant += 2 * std::log(symmetric(i, i));
  if (info != 0 || !std::isfinite(log_determinant)) return std::nullopt;
  dpotri_("U", size(n), symmetric.values().data(), leading(n), info);
  mirror_lower(symmetric);
  return Inverse{std::move(symmetric), log_determinant};
}

Spectrum largest_eigenpairs(Matrix<double> symmetric, std::size_t count) {
  const std::size_t n = symmetric.rows();
  // LAPACK starts from the smallest.
  for (double& value : symmetric.values()) value = -value;
  Spectrum spectrum{std::vector<double>(n), Matrix<double>(count, n)};
  std::vector<int> support(2 * n);
  std::vector<int> integers(10 * n);
  int found = 0;
  with_workspace("dsyevr", [&](double* work, int length, int& info) {
    dsyevr_("V", "I", "L", size(n), symmetric.values().data(), leading(n), 0, 0, 1, size(count), 0,
            found, spectrum.values.data(), spectrum.vectors.values().data(), leading(n),
            support.data(), work, length, integers.data(), size(integers.size()), info);
  });
  spectrum.values.resize(count);
  for (double& value : spectrum.values) value = -value;
  return spectrum;
}

Spectrum singular_rows(Matrix<double> matrix) {
  const std::size_t n = matrix.columns();
  const std::size_t rank = std::min(matrix.rows(), n);
  Spectrum spectrum{std::vector<double>(rank), Matrix<double>(rank, n)};
  std::vector<double> other_side(rank * matrix.rows());
  std::vector<int> integers(8 * rank);
  if (rank == 0) return spectrum;
  with_workspace("dgesdd", [&](double* work, int length, int& info) {
    dgesdd_("S", size(n), size(matrix.rows()), matrix.values().data(), size(n),
            spectrum.values.data(), spectrum.vectors.values().data(), size(n), other_side.data(),
            size(rank), work, length, integers.data(), info);
  });
  return spectrum;
}

RowFactors orthonormalise_rows(Matrix<double> matrix) {
  const std::size_t n = matrix.columns();
  const std::size_t rank = std::min(matrix.rows(), n);
  std::vector<double> reflectors(rank);
  double* const values = matrix.values().data();
  with_workspace("dgeqrf", [&](double* work, int length, int& info) {
    dgeqrf_(size(n), size(matrix.rows()), values, leading(n), reflectors.data(), work, length,
            info);
  });
  Matrix<double> coordinates(matrix.rows(), rank);
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    std::ranges::copy(matrix.row(i).first(std::min(i + 1, rank)), coordinates.row(i).begin());
  }
  with_workspace("dorgqr", [&](double* work, int length, int& info) {
    dorgqr_(size(n), size(rank), size(rank), values, leading(n), reflectors.data(), work, length,
            info);
  });
  matrix.resize_rows(rank);
  return {std::move(coordinates), std::move(matrix)};
}

}  // namespace ensgen::algebra
