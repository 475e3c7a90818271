#include "fem/residual.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/dense.hpp"

namespace ensgen::fem {
namespace {

class DiffusionResidual final : public Residual {
 public:
  DiffusionResidual(const Equation& equation, const Coefficient& coefficient)
      : equation_(&equation), system_(assemble(equation)), coefficient_(&coefficient) {
    for (Term& term : system_.matrix) term.column = system_.free_nodes[term.column];
  }

  double squared(std::span<const double> parameters, std::span<const double> field,
                 std::span<double> to_parameters, std::span<double> to_field) override {
    apply(parameters, field);
    const std::vector<double> amplitudes = equation_->amplitudes(parameters);
    for (const auto& [row, forcing, region, weight] : system_.lift) {
      r_[row] += d_[region] * weight * amplitudes[forcing];
    }
    const std::vector<double> load = algebra::times(system_.loads, amplitudes);
    for (std::size_t i = 0; i < r_.size(); ++i) r_[i] -= load[i] / mean_;
    const double value = algebra::dot(r_, r_);

    if (!to_field.empty()) {
      std::ranges::fill(to_field, 0);
      for (const auto& [row, node, region, weight] : system_.matrix) {
        to_field[node] += 2 * d_[region] * weight * r_[row];
      }
    }
    if (!to_parameters.empty()) {
      std::vector<double> to_logarithms(d_.size(), -2 * value / static_cast<double>(d_.size()));
      for (const auto& [row, node, region, weight] : system_.matrix) {
        to_logarithms[region] += 2 * weight * field[node] * r_[row];
      }
      std::vector<double> to_amplitudes(amplitudes.size());
      for (std::size_t k = 0; k < amplitudes.size(); ++k) {
        to_amplitudes[k] = -2 * algebra::dot(system_.loads.column(k), r_) / mean_;
      }
      for (const auto& [row, forcing, region, weight] : system_.lift) {
        to_logarithms[region] += 2 * weight * amplitudes[forcing] * r_[row];
        to_amplitudes[forcing] += 2 * weight * d_[region] * r_[row];
      }
      std::ranges::transform(to_logarithms, d_, to_logarithms.begin(), std::multiplies());
      std::ranges::copy(std::span(to_amplitudes).subspan(1),
                        std::ranges::copy(coefficient_->pull_back(parameters, to_logarithms),
                                          to_parameters.begin())
                            .out);
    }
    return value;
  }

  double second_variation(std::span<const double> parameters,
                          std::span<const double> direction) override {
    apply(parameters, direction);
    return algebra::dot(r_, r_);
  }

 private:
  /// r = A v / D̄
  void apply(std::span<const double> parameters, std::span<const double> field) {
    d_ = coefficient_->values(parameters);
    mean_ = std::reduce(d_.begin(), d_.end()) / static_cast<double>(d_.size());
    for (double& value : d_) value /= mean_;
    r_.assign(system_.free_nodes.size(), 0);
    for (const auto& [row, node, region, weight] : system_.matrix) {
      r_[row] += d_[region] * weight * field[node];
    }
  }

  const Equation* equation_;
  System system_;  // with the matrix's columns as nodes
  const Coefficient* coefficient_;
  std::vector<double> d_;  // D / D̄
  double mean_ = 1;
  std::vector<double> r_;
};

}  // namespace

std::unique_ptr<Residual> make_residual(const Equation& equation, const Coefficient& coefficient) {
  return std::make_unique<DiffusionResidual>(equation, coefficient);
}

}  // namespace ensgen::fem
