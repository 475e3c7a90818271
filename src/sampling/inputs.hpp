#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sampling/design.hpp"
#include "sampling/distribution.hpp"

namespace ensgen::sampling {

/// The parameters of a problem, and their joint law.
class Inputs {
 public:
  void add(std::string name, Distribution law);

  /// Joins these parameters by a Gaussian copula, in which their normal scores have this
  /// correlation matrix. Returns false unless that is positive definite.
  bool correlate(std::vector<std::size_t> parameters, const Matrix<double>& correlation);

  std::size_t size() const { return laws_.size(); }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Distribution>& laws() const { return laws_; }
  bool are_independent() const;
  /// Whether another draw may hit the same point, as it may if every parameter is given by samples.
  bool may_recur(std::span<const double> point) const;
  /// Whether some parameter's rare values lie far beyond its usual ones, as a normal one's do.
  bool have_long_tails() const;

  /// Maps uniform points of the unit cube to parameters, a row each.
  Matrix<double> at(Matrix<double> points) const;

  /// At a stretch of a design's points.
  Matrix<double> draw(Design design, Seed seed, std::size_t first, std::size_t count) const {
    return at(unit_points(design, seed, size(), first, count));
  }

  /// Maps each column of parameters to one with mean 0 and variance 1.
  Matrix<double> standardise(Matrix<double> parameters) const;

  /// The inverse of `at`, for laws that are not given by samples.
  Matrix<double> uniform_points(Matrix<double> parameters) const;

 private:
  std::vector<std::string> names_;
  std::vector<Distribution> laws_;
  std::vector<std::size_t> leaders_;  // the coordinate of a point that decides each parameter
  std::vector<std::size_t> correlated_;
  Matrix<double> factor_;  // Cholesky's, of their correlation matrix
};

}  // namespace ensgen::sampling
