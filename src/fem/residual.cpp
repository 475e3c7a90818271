#include "fem/residual.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "algebra/dense.hpp"

namespace ensgen::fem {
namespace {

class DiffusionResidual final : public Residual {
 public:
  DiffusionResidual(System system, const Coefficient& coefficient)
      : system_(std::move(system)), coefficient_(&coefficient) {
    for (Term& term : system_.matrix) term.column = system_.free_nodes[term.column];
  }

  double squared(std::span<const double> parameters, std::span<const double> field,
                 std::span<double> to_parameters, std::span<double> to_field) override {
    apply(parameters, field);
    for (const Term& term : system_.lift) r_[term.row] += d_[term.region] * term.weight;
    for (std::size_t i = 0; i < r_.size(); ++i) r_[i] -= system_.load[i] / mean_;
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
      for (const Term& term : system_.lift)
        to_logarithms[term.region] += 2 * term.weight * r_[term.row];
      std::ranges::transform(to_logarithms, d_, to_logarithms.begin(), std::multiplies());
      std::ranges::copy(coefficient_->pull_back(parameters, to_logarithms), to_parameters.begin());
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
    r_.assign(system_.load.size(), 0);
    for (const auto& [row, node, region, weight] : system_.matrix) {
      r_[row] += d_[region] * weight * field[node];
    }
  }

  System system_;  // with the matrix's columns as nodes
  const Coefficient* coefficient_;
  std::vector<double> d_;  // D / D̄
  double mean_ = 1;
  std::vector<double> r_;
};

}  // namespace

std::unique_ptr<Residual> make_residual(System system, const Coefficient& coefficient) {
  return std::make_unique<DiffusionResidual>(std::move(system), coefficient);
}

}  // namespace ensgen::fem
