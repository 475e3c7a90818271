#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen {

/// A number to be read from each solution, as a case describes it.
struct QuantitySpec {
  enum class Kind : std::uint8_t { flux, point, integral, output };

  Kind kind = Kind::point;
  std::string boundary;       // of a flux
  std::vector<double> point;  // of a value
  // An integral covers the cells whose centroids are in a box, and in a region if one is named.
  std::vector<double> min;
  std::vector<double> max;
  std::string region;
  std::size_t output = 0;
};

/// A quantity of interest, offset + Σ slope_j p_j + Σ factor_k(p) probe_k(u), where each probe is a
/// linear functional. For u in a reduced basis, only the probes of the basis vectors are needed.
struct Quantity {
  struct Entry {
    std::size_t probe;
    std::size_t node;
    double weight;
  };

  std::size_t probes = 1;
  std::vector<Entry> entries;
  double offset = 0;
  /// For the last parameters.
  std::vector<double> slopes;
  /// A row of factors for each row of parameters. Without it, they are all 1.
  std::function<Matrix<double>(const Matrix<double>& parameters)> factors;

  /// A row of probes for each row of `fields`.
  Matrix<double> probe(const Matrix<double>& fields) const;

  std::vector<double> values(const Matrix<double>& parameters, const Matrix<double>& probed) const;
};

}  // namespace ensgen
