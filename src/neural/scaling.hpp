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
  /// With `by_largest` the number is the largest spread, which a GAN's outputs reach sooner.
  static Scaling standardising(const Matrix<double>& solutions, bool by_largest = false);

  /// Adds to every solution that comes from the network.
  void shift(std::span<const double> change);

  std::size_t outputs() const { return offset_.size(); }
  Matrix<double> to_network(Matrix<double> solutions) const;
  Matrix<double> from_network(Matrix<double> values) const;

  /// A loss between solutions, as one between what the network sees.
  Loss for_network(const Loss& loss, Target kind = Target::solution) const;

  Record save() const;

 private:
  std::vector<double> offset_;
  std::vector<double> scale_;
  std::vector<double> shift_;
};

}  // namespace ensgen::neural
