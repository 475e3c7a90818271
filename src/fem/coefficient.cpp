#include "fem/coefficient.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/dense.hpp"
#include "core/format.hpp"
#include "mesh/mesh.hpp"

namespace ensgen::fem {
namespace {

bool is_admissible(double coefficient) { return std::isfinite(coefficient) && coefficient > 0; }

class Piecewise final : public Coefficient {
 public:
  Piecewise(std::vector<int> regions, std::vector<Piece> pieces)
      : regions_(std::move(regions)), pieces_(std::move(pieces)) {
    for (const Piece& piece : pieces_) columns_.push_back(piece.value ? 0 : count_++);
  }

  std::vector<double> values(std::span<const double> parameters) const override {
    if (parameters.size() < count_) {
      throw input_error("{} coefficients for {} regions", parameters.size(), count_);
    }
    std::vector<double> all(pieces_.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = value_of(i, parameters);
      if (!is_admissible(all[i])) {
        throw input_error("{} must be positive, not {}", pieces_[i].name, all[i]);
      }
    }
    return all;
  }

  std::vector<double> pull_back(std::span<const double> parameters,
                                std::vector<double> gradient) const override {
    std::vector<double> pulled;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (!pieces_[i].value) pulled.push_back(gradient[i] / parameters[columns_[i]]);
    }
    return pulled;
  }

  CoefficientMap on(const std::vector<int>& regions) const override {
    return [regions, self = Piecewise({}, pieces_)](const Matrix<double>& parameters) {
      Matrix<double> chosen(parameters.rows(), regions.size());
      for (std::size_t i = 0; i < chosen.rows(); ++i) {
        for (std::size_t k = 0; k < regions.size(); ++k) {
          chosen(i, k) = self.value_of(regions[k], parameters.row(i));
        }
      }
      return chosen;
    };
  }

  Patches patches(std::size_t /*most*/) const override {
    return {pieces_.size(), regions_, on(counting<int>(pieces_.size()))};
  }

 private:
  double value_of(std::size_t piece, std::span<const double> parameters) const {
    const std::optional<double>& fixed = pieces_[piece].value;
    return fixed ? *fixed : parameters[columns_[piece]];
  }

  std::vector<int> regions_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> columns_;  // the parameter of each piece that has one
  std::size_t count_ = 0;
};

class Field final : public Coefficient {
 public:
  Field(LogField field, Matrix<double> centroids)
      : field_(std::move(field)), centroids_(std::move(centroids)) {}

  std::vector<double> values(std::span<const double> parameters) const override {
    if (parameters.size() < field_.terms) {
      throw input_error("{} weights for {} terms", parameters.size(), field_.terms);
    }
    std::vector<double> result = algebra::times(modes(), parameters.first(field_.terms));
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

  /// Each patch takes the mean of log D over its cells. Averaging damps the oscillatory modes, so
  /// each averaged mode is rescaled, by at most `most_gain`, until its inner product with the true
  /// mode equals the true mode's squared norm.
  Patches patches(std::size_t most) const override {
    constexpr double most_gain = 2;
    const std::size_t count = std::min(most, centroids_.rows());
    std::vector<int> of_cell = mesh::clusters(centroids_, count);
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
      using algebra::transposed;
      const algebra::View own = algebra::rows_of(transposed(parameters), 0, rows.columns());
      Matrix<double> result = algebra::product(transposed(own), transposed(rows));
      for (double& value : result.values()) value = median * std::exp(value);
      return result;
    };
  }

  LogField field_;
  Matrix<double> centroids_;
  mutable Matrix<double> modes_;
};

}  // namespace

std::unique_ptr<Coefficient> piecewise_coefficient(std::vector<int> regions,
                                                   std::vector<Piece> pieces) {
  return std::make_unique<Piecewise>(std::move(regions), std::move(pieces));
}

std::unique_ptr<Coefficient> field_coefficient(LogField field, Matrix<double> centroids) {
  return std::make_unique<Field>(std::move(field), std::move(centroids));
}

}  // namespace ensgen::fem
