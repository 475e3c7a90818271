#include "fem/coefficient.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "algebra/dense.hpp"
#include "core/error.hpp"
#include "fem/mesh.hpp"

namespace ensgen::fem {
namespace {

std::vector<std::string> numbered(std::string_view stem, std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 1; i <= count; ++i) names.push_back(std::format("{}{}", stem, i));
  return names;
}

bool is_admissible(double coefficient) { return std::isfinite(coefficient) && coefficient > 0; }

class Piecewise final : public Coefficient {
 public:
  explicit Piecewise(std::vector<int> regions)
      : regions_(std::move(regions)), count_(std::ranges::max(regions_) + 1) {}

  std::vector<std::string> names() const override { return numbered("D", count_); }

  std::vector<double> values(std::span<const double> parameters) const override {
    if (parameters.size() != count_) {
      throw InputError(std::format("{} coefficients for {} regions", parameters.size(), count_));
    }
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_admissible(parameters[i])) {
        throw InputError(std::format("D{} must be positive, not {}", i + 1, parameters[i]));
      }
    }
    return {parameters.begin(), parameters.end()};
  }

  std::vector<double> pull_back(std::span<const double> parameters,
                                std::vector<double> gradient) const override {
    std::ranges::transform(gradient, parameters, gradient.begin(), std::divides());
    return gradient;
  }

  CoefficientMap on(const std::vector<int>& regions) const override {
    return [regions](const Matrix<double>& parameters) {
      Matrix<double> chosen(parameters.rows(), regions.size());
      for (std::size_t i = 0; i < chosen.rows(); ++i) {
        for (std::size_t k = 0; k < regions.size(); ++k) chosen(i, k) = parameters(i, regions[k]);
      }
      return chosen;
    };
  }

  Patches patches(std::size_t /*most*/) const override {
    return {count_, regions_, std::identity()};
  }

 private:
  std::vector<int> regions_;
  std::size_t count_;
};

class Field final : public Coefficient {
 public:
  Field(LogField field, Matrix<double> centroids)
      : field_(std::move(field)), centroids_(std::move(centroids)) {}

  std::vector<std::string> names() const override { return numbered("xi", field_.terms); }

  std::vector<double> values(std::span<const double> parameters) const override {
    if (parameters.size() != field_.terms) {
      throw InputError(std::format("{} weights for {} terms", parameters.size(), field_.terms));
    }
    std::vector<double> result = algebra::times(modes(), parameters);
    for (double& value : result) value = field_.median * std::exp(value);
    if (!std::ranges::all_of(result, is_admissible)) {
      throw InputError("these weights take the coefficient beyond the range of double precision");
    }
    return result;
  }

  std::vector<double> pull_back(std::span<const double> /*parameters*/,
                                std::vector<double> gradient) const override {
    const Matrix<double> column(modes().rows(), 1, std::move(gradient));
    return algebra::product(algebra::transposed(modes()), column).column(0);
  }

  CoefficientMap on(const std::vector<int>& regions) const override {
    Matrix<double> chosen(regions.size(), field_.terms);
    for (std::size_t k = 0; k < regions.size(); ++k) chosen.set_row(k, modes().row(regions[k]));
    return with_modes(std::move(chosen));
  }

  /// Each patch takes the mean of log D over its cells. That damps the short waves, so each mode
  /// is then scaled until its patches have the projection on the true mode that they should.
  Patches patches(std::size_t most) const override {
    constexpr double most_gain = 2;
    const std::size_t count = std::min(most, centroids_.rows());
    std::vector<int> of_cell = clusters(centroids_, count);
    Matrix<double> means(count, field_.terms);
    std::vector<double> sizes(count);
    std::vector<double> energy(field_.terms);
    for (std::size_t cell = 0; cell < of_cell.size(); ++cell) {
      const std::span<const double> row = modes().row(cell);
      const double weight = 1 / ++sizes[of_cell[cell]];
      for (std::size_t k = 0; k < row.size(); ++k) {
        means(of_cell[cell], k) += weight * (row[k] - means(of_cell[cell], k));
        energy[k] += row[k] * row[k];
      }
    }
    for (std::size_t k = 0; k < field_.terms; ++k) {
      double kept = 0;
      for (std::size_t m = 0; m < count; ++m) kept += sizes[m] * means(m, k) * means(m, k);
      const double gain = energy[k] < most_gain * kept ? energy[k] / kept : most_gain;
      for (std::size_t m = 0; m < count; ++m) means(m, k) *= gain;
    }
    return {count, std::move(of_cell), with_modes(std::move(means))};
  }

 private:
  /// Computed at the first need, which a master that only hands out solves never has.
  const Matrix<double>& modes() const {
    if (modes_.rows() == 0) modes_ = field_.modes(centroids_);
    return modes_;
  }

  CoefficientMap with_modes(Matrix<double> chosen) const {
    return [rows = std::move(chosen), median = field_.median](const Matrix<double>& parameters) {
      Matrix<double> result = algebra::product(parameters, algebra::transposed(rows));
      for (double& value : result.values()) value = median * std::exp(value);
      return result;
    };
  }

  LogField field_;
  Matrix<double> centroids_;
  mutable Matrix<double> modes_;
};

}  // namespace

std::unique_ptr<Coefficient> piecewise_coefficient(std::vector<int> regions) {
  return std::make_unique<Piecewise>(std::move(regions));
}

std::unique_ptr<Coefficient> field_coefficient(LogField field, Matrix<double> centroids) {
  return std::make_unique<Field>(std::move(field), std::move(centroids));
}

}  // namespace ensgen::fem
