#pragma once

#include <vector>

#include "core/generator.hpp"
#include "core/matrix.hpp"
#include "core/record.hpp"

namespace ensgen::neural {

/// u = offset + scale × v at each node, between solutions u and what a network sees. It is applied
/// in double precision, so that a small variation on a large value survives in float32.
class Scaling {
 public:
  Scaling() = default;
  explicit Scaling(const Record& saved);

  static Scaling identity(std::size_t outputs);

  /// Subtracts the mean field and divides by one number, the RMS spread, so that squared errors
  /// keep their weights. A node that never varies gets scale 0, and so keeps its exact value.
  static Scaling standardising(const Matrix<double>& solutions);

  std::size_t outputs() const { return offset_.size(); }
  Matrix<double> to_network(Matrix<double> solutions) const;
  Matrix<double> from_network(Matrix<double> values) const;

  /// A loss between solutions, as one between what the network sees.
  Loss for_network(Loss loss) const;

  Record save() const;

 private:
  std::vector<double> offset_;
  std::vector<double> scale_;
};

}  // namespace ensgen::neural
