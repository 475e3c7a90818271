#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/seed.hpp"

namespace ensgen::tuning {

/// The values of one setting, as the image of the unit interval.
struct Range {
  double min = 0;
  double max = 1;
  bool logarithmic = false;
  bool integer = false;

  double value(double unit) const;
  double unit(double value) const;
};

enum class Method : std::uint8_t { bayesian, random, grid };

/// Minimises a costly function by ask and tell. What it asks depends only on the seed and on what
/// it was told, in order.
class Search {
 public:
  /// A grid is the largest within `trials` that has about equally many values along each range.
  Search(Method method, std::vector<Range> ranges, std::size_t trials, Seed seed);

  /// Up to `most` points that can be tried side by side, a row each. None once the trials are
  /// spent.
  Matrix<double> ask(std::size_t most);

  /// A loss that is not finite counts as the worst so far.
  void tell(std::span<const double> point, double loss);

 private:
  Matrix<double> grid_points(std::size_t count) const;
  Matrix<double> promising_points(std::size_t count) const;

  Method method_;
  std::vector<Range> ranges_;
  std::size_t trials_;
  Seed seed_;
  std::vector<std::size_t> levels_;  // of a grid
  std::size_t asked_ = 0;
  Matrix<double> tried_;  // in the unit cube
  std::vector<double> losses_;
};

}  // namespace ensgen::tuning
