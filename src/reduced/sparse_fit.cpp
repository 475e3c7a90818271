#include "reduced/sparse_fit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "algebra/dense.hpp"

namespace ensgen::reduced {
namespace {

using algebra::dot;

/// Least squares on a growing set of rows, by Gram and Schmidt.
class Pursuit {
 public:
  Pursuit(const Matrix<double>& terms, std::span<const double> target)
      : terms_(&terms),
        residual_(target.begin(), target.end()),
        products_(algebra::times(terms, target)) {
    for (std::size_t j = 0; j < terms.rows(); ++j)
      whole_.push_back(dot(terms.row(j), terms.row(j)));
    left_ = whole_;
  }

  /// The best row to add, and its score: the gain in twice the log-likelihood, minus a
  /// description-length penalty of 2 log(j + 1) for row j.
  std::optional<std::pair<double, std::size_t>> best() const {
    const double error = dot(residual_, residual_);
    const auto freedom = to_real(residual_.size() - rows_.size());
    std::optional<std::pair<double, std::size_t>> found;
    for (std::size_t j = 0; j < left_.size(); ++j) {
      if (left_[j] <= 1e-4 * whole_[j]) continue;  // It is too close to those that are taken.
      const double share = std::min(products_[j] * products_[j] / left_[j] / error, 1 - 1e-12);
      const double gain = -freedom * std::log1p(-share) - 2 * std::log(to_real(j + 1));
      if (!found || gain > found->first) found = {gain, j};
    }
    return found;
  }

  /// Returns the squared error that is left.
  double take(std::size_t row) {
    std::vector<double> direction(terms_->row(row).begin(), terms_->row(row).end());
    std::vector<double>& column = triangle_.emplace_back(basis_.size());
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t k = 0; k < basis_.size(); ++k) column[k] += remove(direction, basis_[k]);
    }
    column.push_back(std::sqrt(dot(direction, direction)));
    for (double& value : direction) value /= column.back();
    along_.push_back(remove(residual_, direction));

    const std::vector<double> overlaps = algebra::times(*terms_, direction);
    for (std::size_t j = 0; j < left_.size(); ++j) {
      left_[j] -= overlaps[j] * overlaps[j];
      products_[j] -= overlaps[j] * along_.back();
    }
    basis_.push_back(std::move(direction));
    rows_.push_back(row);
    return dot(residual_, residual_);
  }

  /// For just the first steps.
  std::map<std::size_t, double> weights(std::size_t steps) const {
    std::vector<double> right = along_;
    std::map<std::size_t, double> all;
    for (std::size_t k = steps; k-- > 0;) {
      const double weight = all[rows_[k]] = right[k] / triangle_[k][k];
      for (std::size_t i = 0; i < k; ++i) right[i] -= weight * triangle_[k][i];
    }
    return all;
  }

 private:
  /// Returns how much of the unit vector there was.
  static double remove(std::vector<double>& from, const std::vector<double>& unit) {
    const double amount = dot(from, unit);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= amount * unit[i];
    return amount;
  }

  const Matrix<double>* terms_;
  std::vector<double> residual_;
  // For each row: its product with the residual, its square, and that outside the basis.
  std::vector<double> products_;
  std::vector<double> whole_;
  std::vector<double> left_;
  // For each step.
  std::vector<std::size_t> rows_;
  std::vector<std::vector<double>> basis_;
  std::vector<std::vector<double>> triangle_;
  std::vector<double> along_;
};

}  // namespace

std::map<std::size_t, double> sparse_fit(const Matrix<double>& terms,
                                         std::span<const double> target) {
  constexpr std::size_t patience = 12;
  constexpr std::size_t most_steps = 400;
  constexpr double price_of_a_weight = 2;
  Pursuit pursuit(terms, target);
  const double rounding = 1e-22 * dot(target, target);
  double error = pursuit.take(0);
  std::size_t kept = 1;
  double profit = 0;  // since the last step that is kept
  const std::size_t most = std::min(most_steps, 2 * target.size() / 3);
  for (std::size_t steps = 1; steps < std::min(most, kept + patience) && error > rounding;) {
    const auto next = pursuit.best();
    if (!next) break;
    error = pursuit.take(next->second);
    ++steps;
    profit += next->first - price_of_a_weight;
    if (profit <= 0) continue;
    kept = steps;
    profit = 0;
  }
  return pursuit.weights(kept);
}

}  // namespace ensgen::reduced
