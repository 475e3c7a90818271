#pragma once

#include <vector>

#include "algebra/subspace.hpp"

namespace ensgen::algebra {

/// 2 E|x - y| - E|x - x'| - E|y - y'| between a set of points x and a stream of samples y. In
/// expectation it is zero only if the samples have the set's own distribution, and else positive.
class EnergyDistance {
 public:
  explicit EnergyDistance(Matrix<double> points);

  /// Blocks are of equal size, at least 2. Pairs of samples are taken within a block.
  void add(Matrix<double> block);

  /// Each point's contribution. Their mean is the energy distance, and since the points are
  /// independent, their standard deviation gives its standard error.
  std::vector<double> by_point() const;

 private:
  Matrix<double> points_;  // centred, so that an offset costs no digits
  std::vector<double> centre_;
  std::vector<double> sums_;
  double blocks_ = 0;
};

}  // namespace ensgen::algebra
