#pragma once

#include <cstddef>
#include <vector>

#include "algebra/simd.hpp"
#include "core/matrix.hpp"

namespace ensgen::algebra {

/// A = L L' for a dense matrix that is factorised over and over. At a few hundred rows it is about
/// three times as fast as LAPACK where that does not use AVX-512, as MKL does not on AMD.
class Cholesky {
 public:
  /// Reads the upper triangle. False unless the matrix is positive definite.
  bool factorise(const Matrix<double>& symmetric);

  /// A⁻¹ right
  std::vector<double> solve(std::vector<double> right) const;

  /// B' A⁻¹ B
  Matrix<double> inverse_form(const Matrix<double>& b);

 private:
  std::size_t size_ = 0;
  // Panels of a few registers' worth of rows, each stored column by column.
  AlignedVector<double> factor_;
  AlignedVector<double> solved_;     // B' L'⁻¹
  std::vector<double> reciprocals_;  // of the diagonal of L
};

}  // namespace ensgen::algebra
