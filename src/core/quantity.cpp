#include "core/quantity.hpp"

namespace ensgen {

Matrix<double> Quantity::probe(const Matrix<double>& fields) const {
  Matrix<double> probed(fields.rows(), probes);
  for (std::size_t i = 0; i < fields.rows(); ++i) {
    for (const auto& [k, node, weight] : entries) probed(i, k) += weight * fields(i, node);
  }
  return probed;
}

std::vector<double> Quantity::values(const Matrix<double>& parameters,
                                     const Matrix<double>& probed) const {
  const Matrix<double> scale = factors ? factors(parameters) : Matrix<double>();
  std::vector<double> result(probed.rows(), offset);
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t j = 0; j < slopes.size(); ++j) {
      result[i] += slopes[j] * parameters.row(i).last(slopes.size())[j];
    }
    for (std::size_t k = 0; k < probes; ++k)
      result[i] += (factors ? scale(i, k) : 1) * probed(i, k);
  }
  return result;
}

}  // namespace ensgen
