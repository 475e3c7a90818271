#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/matrix.hpp"

// BLAS and LAPACK on row-major matrices. Any dimension may be zero.

namespace ensgen::algebra {

/// Part of a matrix, or its transpose. It does not own the values.
struct View {
  View(const Matrix<double>& matrix)  // NOLINT(*-explicit-*): a matrix is a view of itself
      : data(matrix.values().data()),
        rows(matrix.rows()),
        columns(matrix.columns()),
        stride(matrix.columns()) {}

  const double* data;
  std::size_t rows;  // as stored
  std::size_t columns;
  std::size_t stride;
  bool transposed = false;
};

View transposed(View view);
View rows_of(View view, std::size_t first, std::size_t count);

Matrix<double> copy_of(View view);
inline Matrix<double> transpose_of(View view) { return copy_of(transposed(view)); }
Matrix<double> leading_columns(const Matrix<double>& matrix, std::size_t count);

/// out = a b + keep × out, where `out` has its shape already.
void multiply(Matrix<double>& out, View a, View b, double keep = 0);

Matrix<double> product(View a, View b);

std::vector<double> times(const Matrix<double>& matrix, std::span<const double> vector);

/// a a'
Matrix<double> gram(View a);

/// x' S x for each row x, where S is symmetric.
std::vector<double> quadratic_forms(const Matrix<double>& rows, Matrix<double> symmetric);

double dot(std::span<const double> a, std::span<const double> b);

struct Inverse {
  Matrix<double> matrix;
  /// Of the matrix that was inverted.
  double log_determinant;
};

/// Empty unless the symmetric matrix is positive definite.
std::optional<Inverse> invert(Matrix<double> symmetric);

/// Values in descending order, with an orthonormal row for each.
struct Spectrum {
  std::vector<double> values;
  Matrix<double> vectors;
};

Spectrum largest_eigenpairs(Matrix<double> symmetric, std::size_t count);

/// The singular values, and the singular vectors that span the rows.
Spectrum singular_rows(Matrix<double> matrix);

/// matrix = coordinates × basis, where the rows of the basis are orthonormal.
struct RowFactors {
  Matrix<double> coordinates;
  Matrix<double> basis;
};

/// By Householder reflections, so it is exact to rounding whatever the rank.
RowFactors orthonormalise_rows(Matrix<double> matrix);

}  // namespace ensgen::algebra
