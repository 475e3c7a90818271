#include "reduced/evidence.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "algebra/column_scaling.hpp"
#include "algebra/dense.hpp"

namespace ensgen::reduced {
namespace {

using algebra::dot;
using algebra::product;
using algebra::scaled_columns;
using algebra::transposed;

/// Keeps the covariance matrix invertible.
constexpr double least_noise = 1e-9;

/// Σ_i a_ij b_ij for each column j.
std::vector<double> column_products(const Matrix<double>& a, const Matrix<double>& b) {
  std::vector<double> sums(a.columns());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += a(i, j) * b(i, j);
  }
  return sums;
}

/// Turns the gradient with respect to the covariance matrix into that with respect to each φ.
Matrix<double> to_embedding(Matrix<double> gradient, const Matrix<double>& covariance,
                            const Matrix<double>& embedded) {
  for (std::size_t i = 0; i < gradient.rows(); ++i) {
    double sum = 0;
    gradient(i, i) = 0;
    for (std::size_t j = 0; j < gradient.rows(); ++j) {
      const double k = covariance(i, j);
      sum += gradient(i, j) *= 2 * k * k * k;
    }
    gradient(i, i) = -sum;
  }
  return product(gradient, embedded);
}

}  // namespace

std::vector<double> Kernel::initial(Seed seed) const {
  const auto inputs = to_real(inputs_);
  std::vector<double> hyper(inputs_, 0.6 / std::sqrt(inputs));
  hyper.insert(hyper.end(), features_, 1 / std::sqrt(to_real(features_)));
  for (std::size_t i = 0; i < features_ * inputs_; ++i) {
    hyper.push_back((unit_interval(seed.child(i).bits()) - 0.5) * std::sqrt(12 / inputs));
  }
  hyper.push_back(-8);
  return hyper;
}

Matrix<double> Kernel::directions(std::span<const double> hyper) const {
  const std::span<const double> values = hyper.subspan(inputs_ + features_, features_ * inputs_);
  return {features_, inputs_, {values.begin(), values.end()}};
}

Matrix<double> Kernel::unscaled(std::span<const double> hyper, const Matrix<double>& points) const {
  const Matrix<double> weights = directions(hyper);
  Matrix<double> features = product(points, transposed(weights));
  for (double& value : features.values()) value = 1 - 2 / (1 + std::exp(2 * value));  // tanh
  return beside(points, features);
}

Matrix<double> Kernel::embed(std::span<const double> hyper, const Matrix<double>& points) const {
  return scaled_columns(unscaled(hyper, points), hyper);
}

Matrix<double> Kernel::between(const Matrix<double>& a, const Matrix<double>& b) {
  std::vector<double> norms(b.rows());
  for (std::size_t j = 0; j < norms.size(); ++j) norms[j] = 1 + dot(b.row(j), b.row(j));
  Matrix<double> k = product(a, transposed(b));
  for (std::size_t i = 0; i < k.rows(); ++i) {
    const double norm = dot(a.row(i), a.row(i));
    const std::span<double> row = k.row(i);
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = 1 / std::sqrt(std::abs(norm + norms[j] - 2 * row[j]));
    }
  }
  return k;
}

Matrix<double> Kernel::among(std::span<const double> hyper, const Matrix<double>& embedded) {
  Matrix<double> k = between(embedded, embedded);
  for (std::size_t i = 0; i < k.rows(); ++i) k(i, i) = 1 + least_noise + std::exp(hyper.back());
  return k;
}

double Kernel::misfit(std::span<const double> hyper, const Dataset& data,
                      std::span<double> gradient) const {
  const Matrix<double> raw = unscaled(hyper, data.parameters);
  const Matrix<double> embedded = scaled_columns(raw, hyper);
  const Matrix<double> covariance = among(hyper, embedded);
  std::optional<algebra::Inverse> inverse = algebra::invert(covariance);
  if (!inverse) return std::numeric_limits<double>::infinity();

  // The value is 2n log Σ s_j + log det K, where s_j² = y_j' K⁻¹ y_j.
  const auto samples = to_real(embedded.rows());
  const Matrix<double> solved = product(inverse->matrix, data.solutions);
  std::vector<double> shares = column_products(solved, data.solutions);
  for (double& share : shares) share = std::sqrt(share);
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share = -samples / (total * share);
  Matrix<double>& to_covariance = inverse->matrix;
  algebra::multiply(to_covariance, scaled_columns(solved, shares), transposed(solved), 1);

  double trace = 0;
  for (std::size_t i = 0; i < embedded.rows(); ++i) trace += to_covariance(i, i);
  gradient.back() = trace * std::exp(hyper.back());

  const Matrix<double> to_embedded = to_embedding(std::move(to_covariance), covariance, embedded);
  const auto after_scales = std::ranges::copy(column_products(to_embedded, raw), gradient.begin());
  Matrix<double> to_argument(embedded.rows(), features_);
  for (std::size_t i = 0; i < embedded.rows(); ++i) {
    for (std::size_t h = 0; h < features_; ++h) {
      const std::size_t j = inputs_ + h;
      to_argument(i, h) = to_embedded(i, j) * hyper[j] * (1 - raw(i, j) * raw(i, j));
    }
  }
  std::ranges::copy(product(transposed(to_argument), data.parameters).values(), after_scales.out);
  return 2 * samples * std::log(total) + inverse->log_determinant;
}

}  // namespace ensgen::reduced
