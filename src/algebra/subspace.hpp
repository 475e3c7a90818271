#pragma once

#include <cstddef>

#include "algebra/dense.hpp"
#include "core/matrix.hpp"

namespace ensgen::algebra {

/// The points origin + coordinates × basis.
struct Subspace {
  /// A row for each vector of the orthonormal basis, and last the origin.
  Matrix<double> vectors;

  std::size_t rank() const { return vectors.rows() - 1; }
  View basis() const { return rows_of(vectors, 0, rank()); }
  std::span<const double> origin() const { return vectors.row(rank()); }

  /// The point for each row of coordinates.
  Matrix<double> lift(const Matrix<double>& coordinates) const;

  /// Of the nearest point to each row.
  Matrix<double> coordinates_of(const Matrix<double>& points) const;
};

/// The `vectors` of a subspace given in another subspace's coordinates, in homogeneous form: row i
/// holds the coefficients that combine the other's `vectors` (basis, then origin) into vector i.
Matrix<double> homogeneous(const Matrix<double>& vectors);

/// Points, as their coordinates in a subspace.
struct Embedding {
  Subspace subspace;
  Matrix<double> coordinates;
};

/// A subspace that holds every row to rounding. An entry that is equal in all the rows is exactly
/// that in every point of the subspace.
Embedding span_of(Matrix<double> points);

/// The leading principal components of the rows: at most `most`, and none at the level of rounding
/// noise. After the first `least`, it stops once the rows' RMS distance from the subspace is within
/// `distance`.
Embedding principal_components(Matrix<double> points, std::size_t most, double distance = 0,
                               std::size_t least = 0);

/// The mean squared distance of the rows from their mean.
double total_variance(Matrix<double> points);

}  // namespace ensgen::algebra
