#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/ranges.hpp"

namespace ensgen {

/// A dense row-major array. An ensemble has a row for each sample.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * columns) {}
  Matrix(std::size_t rows, std::size_t columns, std::vector<T> values)
      : rows_(rows), columns_(columns), values_(std::move(values)) {
    if (values_.size() != rows * columns) throw std::length_error("values do not fill the matrix");
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  T& operator()(std::size_t i, std::size_t j) { return values_[i * columns_ + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values_[i * columns_ + j]; }

  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  std::span<T> row(std::size_t i) { return values().subspan(i * columns_, columns_); }
  std::span<const T> row(std::size_t i) const { return values().subspan(i * columns_, columns_); }

  std::vector<T> column(std::size_t j) const {
    std::vector<T> copy(rows_);
    for (std::size_t i = 0; i < rows_; ++i) copy[i] = (*this)(i, j);
    return copy;
  }

  void set_row(std::size_t i, std::span<const T> values) {
    if (values.size() != columns_) throw std::length_error("values do not fill the row");
    std::ranges::copy(values, row(i).begin());
  }

  /// Drops the last rows, or adds rows of zeros.
  void resize_rows(std::size_t rows) {
    rows_ = rows;
    values_.resize(rows * columns_);
  }

  void append_rows(const Matrix& more) {
    if (more.columns_ != columns_) throw std::length_error("rows of another length");
    extend(values_, more.values_);
    rows_ += more.rows_;
  }

  bool operator==(const Matrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<T> values_;
};

inline Matrix<double> as_row(std::span<const double> values) {
  return {1, values.size(), {values.begin(), values.end()}};
}

/// Subtracts the mean row, and returns it. A column of equal values becomes exactly zero.
inline std::vector<double> centre(Matrix<double>& points) {
  std::vector<double> mean(points.columns());
  for (std::size_t i = 0; i < points.rows(); ++i) {
    const double weight = 1 / to_real(i + 1);
    for (std::size_t j = 0; j < mean.size(); ++j) mean[j] += weight * (points(i, j) - mean[j]);
  }
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t j = 0; j < mean.size(); ++j) points(i, j) -= mean[j];
  }
  return mean;
}

/// The rows whose index passes the test.
template <class T, class Test>
Matrix<T> rows_where(const Matrix<T>& matrix, const Test& test) {
  Matrix<T> chosen(0, matrix.columns());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    if (!test(i)) continue;
    chosen.resize_rows(chosen.rows() + 1);
    chosen.set_row(chosen.rows() - 1, matrix.row(i));
  }
  return chosen;
}

/// a + factor × b
inline Matrix<double> plus(Matrix<double> a, double factor, const Matrix<double>& b) {
  if (a.values().size() != b.values().size())
    throw std::length_error("matrices of different sizes");
  for (std::size_t e = 0; e < a.values().size(); ++e) a.values()[e] += factor * b.values()[e];
  return a;
}

/// The columns of `left`, then those of `right`.
template <class T>
Matrix<T> beside(const Matrix<T>& left, const Matrix<T>& right) {
  if (left.rows() != right.rows()) throw std::length_error("matrices of different heights");
  Matrix<T> both(left.rows(), left.columns() + right.columns());
  for (std::size_t i = 0; i < both.rows(); ++i) {
    std::ranges::copy(right.row(i), std::ranges::copy(left.row(i), both.row(i).begin()).out);
  }
  return both;
}

}  // namespace ensgen
