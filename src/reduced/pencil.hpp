#pragma once

#include <cstddef>

#include "core/linear_operator.hpp"
#include "core/matrix.hpp"

namespace ensgen::reduced {

/// An operator projected on a subspace: the small system V' A(p) V z = V' (load - A(p) origin).
///
/// One such system is too small for LAPACK to be quick. So each lane of the vector registers
/// assembles and factorises a system of its own. T is float or double.
template <class T>
class Pencil {
 public:
  /// `vectors` has a row for each basis vector, and last the origin.
  Pencil(LinearOperator& source, const Matrix<double>& vectors);

  /// A row z for each row of the operator's weights. A direction in which rounding has made a
  /// system singular gets the coordinate 0.
  Matrix<double> solve(const Matrix<double>& weights) const;

 private:
  std::size_t rank_;
  /// A row for each tile of the lower triangle, by column of tiles. It holds that tile of every
  /// term, and last that of the load.
  Matrix<T> tiles_;
};

}  // namespace ensgen::reduced
