#include "algebra/distance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ensgen::algebra {
namespace {

/// From each row of `a` to the rows of `b`.
std::vector<double> mean_distances(const Matrix<double>& a, const Matrix<double>& b) {
  const Matrix<double> products = product(a, transposed(b));
  std::vector<double> norms(b.rows());
  for (std::size_t j = 0; j < norms.size(); ++j) norms[j] = dot(b.row(j), b.row(j));
  std::vector<double> means(a.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    const double norm = dot(a.row(i), a.row(i));
    for (std::size_t j = 0; j < norms.size(); ++j) {
      means[i] += std::sqrt(std::abs(norm + norms[j] - 2 * products(i, j)));
    }
    means[i] /= to_real(norms.size());
  }
  return means;
}

}  // namespace

EnergyDistance::EnergyDistance(Matrix<double> points)
    : points_(std::move(points)), centre_(centre(points_)), sums_(points_.rows()) {}

void EnergyDistance::add(Matrix<double> block) {
  for (std::size_t i = 0; i < block.rows(); ++i) {
    std::ranges::transform(block.row(i), centre_, block.row(i).begin(), std::minus());
  }
  const std::vector<double> own = mean_distances(block, block);
  const double among = std::reduce(own.begin(), own.end()) / to_real(block.rows() - 1);
  const std::vector<double> across = mean_distances(points_, block);
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += 2 * across[i] - among;
  ++blocks_;
}

std::vector<double> EnergyDistance::by_point() const {
  std::vector<double> terms = mean_distances(points_, points_);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = sums_[i] / blocks_ - terms[i];
  return terms;
}

}  // namespace ensgen::algebra
