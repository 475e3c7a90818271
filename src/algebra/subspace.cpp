#include "algebra/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ensgen::algebra {
namespace {

/// The rows, each with one more entry.
Matrix<double> extended(const Matrix<double>& rows, double entry) {
  Matrix<double> column(rows.rows(), 1);
  std::ranges::fill(column.values(), entry);
  return beside(rows, column);
}

Subspace through(std::span<const double> origin, Matrix<double> basis) {
  basis.resize_rows(basis.rows() + 1);
  basis.set_row(basis.rows() - 1, origin);
  return {std::move(basis)};
}

}  // namespace

Matrix<double> Subspace::lift(const Matrix<double>& coordinates) const {
  return product(extended(coordinates, 1), vectors);
}

Matrix<double> Subspace::coordinates_of(const Matrix<double>& points) const {
  const Matrix<double> offsets = plus(points, -1, lift(Matrix<double>(points.rows(), rank())));
  return product(offsets, transposed(basis()));
}

Matrix<double> homogeneous(const Matrix<double>& vectors) {
  Matrix<double> mixtures = extended(vectors, 0);
  mixtures.values().back() = 1;
  return mixtures;
}

double total_variance(Matrix<double> points) {
  centre(points);
  return dot(points.values(), points.values()) / to_real(points.rows());
}

Embedding span_of(Matrix<double> points) {
  // With the last point as the origin, the others span the rest, and no row has to move.
  const std::size_t others = points.rows() - 1;
  const std::vector<double> origin(points.row(others).begin(), points.row(others).end());
  points.resize_rows(others);
  std::vector<double> reach(origin.size());
  for (std::size_t i = 0; i < others; ++i) {
    for (std::size_t j = 0; j < origin.size(); ++j) reach[j] += std::abs(points(i, j) -= origin[j]);
  }
  auto [coordinates, basis] = orthonormalise_rows(std::move(points));
  for (std::size_t j = 0; j < origin.size(); ++j) {
    for (std::size_t i = 0; reach[j] == 0 && i < basis.rows(); ++i) basis(i, j) = 0;
  }
  coordinates.resize_rows(others + 1);
  return {through(origin, std::move(basis)), std::move(coordinates)};
}

Embedding principal_components(Matrix<double> points, std::size_t most, double distance,
                               std::size_t least) {
  constexpr double noise = 1e-10;  // of the largest singular value; solves are good to about 1e-13
  const std::vector<double> mean = centre(points);
  auto [values, basis] = singular_rows(points);
  std::size_t rank = values.size();
  for (double room = distance * distance * to_real(points.rows()); rank > 0; --rank) {
    room -= values[rank - 1] * values[rank - 1];
    if ((room < 0 || rank <= least) && rank <= most && values[rank - 1] > noise * values[0]) break;
  }
  basis.resize_rows(rank);

  // Each sign follows from the points alone, not from the axes in which they are given.
  Matrix<double> scores = product(points, transposed(basis));
  for (std::size_t k = 0; k < rank; ++k) {
    if (scores(0, k) >= 0) continue;
    for (double& value : basis.row(k)) value = -value;
    for (std::size_t i = 0; i < scores.rows(); ++i) scores(i, k) = -scores(i, k);
  }
  return {through(mean, std::move(basis)), std::move(scores)};
}

}  // namespace ensgen::algebra
