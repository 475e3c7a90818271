#include "neural/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ensgen::neural {

Scaling::Scaling(const Record& saved)
    : offset_(field<std::vector<double>>(saved, "offset")),
      scale_(field<std::vector<double>>(saved, "scale")),
      shift_(saved.contains("shift") ? field<std::vector<double>>(saved, "shift")
                                     : std::vector<double>()) {}

Record Scaling::save() const { return {{"offset", offset_}, {"scale", scale_}, {"shift", shift_}}; }

Scaling Scaling::identity(std::size_t outputs) {
  Scaling scaling;
  scaling.offset_.assign(outputs, 0.0);
  scaling.scale_.assign(outputs, 1.0);
  return scaling;
}

Scaling Scaling::standardising(const Matrix<double>& solutions, bool by_largest) {
  Scaling scaling;
  Matrix<double> deviations = solutions;
  scaling.offset_ = centre(deviations);
  std::vector<double>& squares = scaling.scale_;
  squares.resize(solutions.columns());
  for (std::size_t i = 0; i < solutions.rows(); ++i) {
    for (std::size_t j = 0; j < squares.size(); ++j) squares[j] += std::pow(deviations(i, j), 2);
  }
  const double typical =
      by_largest ? std::ranges::max(squares)
                 : std::reduce(squares.begin(), squares.end()) / to_real(squares.size());
  const double spread = std::sqrt(typical / to_real(solutions.rows() - 1));
  for (double& scale : scaling.scale_) scale = scale > 0 ? spread : 0;
  return scaling;
}

Matrix<double> Scaling::to_network(Matrix<double> solutions) const {
  for (std::size_t i = 0; i < solutions.rows(); ++i) {
    for (std::size_t j = 0; j < outputs(); ++j) {
      solutions(i, j) = scale_[j] > 0 ? (solutions(i, j) - offset_[j]) / scale_[j] : 0;
    }
  }
  return solutions;
}

Matrix<double> Scaling::from_network(Matrix<double> values) const {
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < outputs(); ++j) {
      values(i, j) = offset_[j] + scale_[j] * values(i, j) + (shift_.empty() ? 0 : shift_[j]);
    }
  }
  return values;
}

void Scaling::shift(std::span<const double> change) { shift_.assign(change.begin(), change.end()); }

Loss Scaling::for_network(const Loss& loss, Target kind) const {
  const auto lift = [scaling = *this](const Matrix<double>& rows) {
    return scaling.from_network(rows);
  };
  const auto pull = [scale = scale_](std::span<const double> outer, std::span<double> inner) {
    std::ranges::transform(outer, scale, inner.begin(), std::multiplies());
  };
  return behind_map(loss, kind, lift, pull);
}

}  // namespace ensgen::neural
