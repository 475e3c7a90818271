#pragma once

#include <cstddef>
#include <vector>

#include "core/quantity.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Collects the study's quantities of a stream of solutions, up to a limit.
class QuantitySamples {
 public:
  /// The most that an ensemble or the reference keeps, so that memory stays bounded.
  static constexpr std::size_t most = 65'536;

  QuantitySamples(const Case& spec, const Problem& problem);

  /// A column for each quantity.
  Matrix<double> of(const Matrix<double>& solutions) const;

  void add_rows(const Matrix<double>& solutions);

  /// The quantities of points of a subspace, from their coordinates.
  Matrix<double> of_coordinates(const Matrix<double>& vectors,
                                const Matrix<double>& coordinates) const;

  /// A column for each quantity. It starts anew.
  Matrix<double> take();

 private:
  std::vector<Quantity> quantities_;
  Matrix<double> samples_;
};

/// Ensembles of equal size: their means as rows, and all their quantities' samples in turn. The
/// ranks share the reference's "mean" and "quantities". Answered with "distances": for each
/// ensemble, the W1 distance of its mean, of its first quantity and of the pair. One that does not
/// apply is NaN, as is one that did not converge; "failures" counts the latter.
Record distance_request(Matrix<double> means, Matrix<double> quantities);

Handlers distance_handlers();

}  // namespace ensgen::experiment
