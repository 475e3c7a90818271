#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen::fem {

/// Rows of parameters in, and rows of coefficients out.
using CoefficientMap = std::function<Matrix<double>(const Matrix<double>& parameters)>;

/// A coefficient that is constant on each of a few sets of cells.
struct Patches {
  std::size_t count;
  std::vector<int> of_cell;
  CoefficientMap values;
};

/// Maps the leading parameters to D on each region. The maps that it returns may outlive it.
class Coefficient {
 public:
  virtual ~Coefficient() = default;

  /// On every region. Throws InputError unless they are positive and finite.
  virtual std::vector<double> values(std::span<const double> parameters) const = 0;

  /// The chain rule: turns a gradient with respect to log D on each region into one with respect to
  /// the parameters.
  virtual std::vector<double> pull_back(std::span<const double> parameters,
                                        std::vector<double> gradient) const = 0;

  /// On just these regions.
  virtual CoefficientMap on(const std::vector<int>& regions) const = 0;

  /// The regions themselves where they are the parameters, or else at most `most` patches.
  virtual Patches patches(std::size_t most) const = 0;
};

/// D on one region: a number, or else the next parameter.
struct Piece {
  std::string name;
  std::optional<double> value;
};

/// `regions` has a piece's index for each cell.
std::unique_ptr<Coefficient> piecewise_coefficient(std::vector<int> regions,
                                                   std::vector<Piece> pieces);

/// D(x) = median × exp(Σ ξ_k mode_k(x)).
struct LogField {
  double median = 1;
  std::size_t terms = 0;
  /// A row of all the modes for each row of points.
  std::function<Matrix<double>(const Matrix<double>& points)> modes;
};

/// Each cell is a region, with the field's value at its centroid.
std::unique_ptr<Coefficient> field_coefficient(LogField field, Matrix<double> centroids);

}  // namespace ensgen::fem
