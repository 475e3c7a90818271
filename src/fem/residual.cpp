#include "fem/residual.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "algebra/dense.hpp"
#include "core/error.hpp"

namespace ensgen::fem {
namespace {

class DiffusionResidual final : public Residual {
 public:
  DiffusionResidual(const Equation& equation, const Coefficient& coefficient, System system)
      : equation_(&equation), system_(std::move(system)), coefficient_(&coefficient) {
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
      std::vector<double> to_logarithms(d_.size(), -2 * value / to_real(d_.size()));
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

  std::function<double(std::span<const double>, std::span<double>)> at(
      std::span<const double> field) override {
    std::optional<System> small = compressed(field);
    if (!small)
      return [this, field](auto parameters, auto gradient) {
        return squared(parameters, field, gradient, {});
      };
    return [own = DiffusionResidual(*equation_, *coefficient_, std::move(*small))](
               auto parameters, auto gradient) mutable {
      return own.squared(parameters, {}, gradient, {});
    };
  }

  double second_variation(std::span<const double> parameters,
                          std::span<const double> direction) override {
    apply(parameters, direction);
    return algebra::dot(r_, r_);
  }

 private:
  /// For a fixed field, the residual is a linear combination of one vector for each load and one
  /// for each (region, forcing) pair. If those are few, this returns the system in an orthonormal
  /// basis of their span, which keeps the residual's norm.
  std::optional<System> compressed(std::span<const double> field) const {
    constexpr std::size_t most = 100;
    const std::size_t forcings = system_.loads.columns();
    const std::size_t count = (std::ranges::max(equation_->regions) + 2) * forcings;
    if (count > std::min(most, system_.loads.rows() / 4)) return std::nullopt;
    const auto place = [&](int region, int forcing) { return (region + 1) * forcings + forcing; };
    Matrix<double> parts(count, system_.loads.rows());
    for (std::size_t k = 0; k < forcings; ++k) parts.set_row(k, system_.loads.column(k));
    for (const auto& [row, node, region, weight] : system_.matrix)
      parts(place(region, 0), row) += weight * field[node];
    for (const auto& [row, forcing, region, weight] : system_.lift)
      parts(place(region, forcing), row) += weight;

    const Matrix<double> coordinates = algebra::orthonormalise_rows(std::move(parts)).coordinates;
    System small{.loads = transpose_of(algebra::rows_of(coordinates, 0, forcings))};
    for (std::size_t part = forcings; part < count; ++part) {
      for (int row = 0; const double weight : coordinates.row(part)) {
        small.lift.push_back(
            {row++, narrow<int>(part % forcings), narrow<int>(part / forcings - 1), weight});
      }
    }
    return small;
  }

  /// r = A v / D̄
  void apply(std::span<const double> parameters, std::span<const double> field) {
    d_ = coefficient_->values(parameters);
    mean_ = std::reduce(d_.begin(), d_.end()) / to_real(d_.size());
    for (double& value : d_) value /= mean_;
    r_.assign(system_.loads.rows(), 0);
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
  return std::make_unique<DiffusionResidual>(equation, coefficient, assemble(equation));
}

}  // namespace ensgen::fem
