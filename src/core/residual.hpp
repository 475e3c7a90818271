#pragma once

#include <functional>
#include <span>

namespace ensgen {

/// R(v) = |A(p) v - b(p)| / D̄ on the free nodes, where D̄ is the mean of the coefficient over its
/// regions. Without a source, multiplying the coefficient by a constant changes nothing.
class Residual {
 public:
  virtual ~Residual() = default;

  /// R². It sets each gradient that is not empty.
  virtual double squared(std::span<const double> parameters, std::span<const double> field,
                         std::span<double> to_parameters, std::span<double> to_field) = 0;

  /// R² of one fixed field as a function of the parameters, which also sets its gradient with
  /// respect to them. The function must not outlive this object.
  virtual std::function<double(std::span<const double>, std::span<double>)> at(
      std::span<const double> field) = 0;

  /// d' H d, where H = A' A / D̄² is the second variation of R².
  virtual double second_variation(std::span<const double> parameters,
                                  std::span<const double> direction) = 0;
};

}  // namespace ensgen
