// The thesis's method: implicit Euler steps down the gradient flow of the transport energy, with a
// growing step and Newton's method for each.

#include <cmath>

#include "algebra/dense.hpp"
#include "core/format.hpp"
#include "transport/fourier_energy.hpp"
#include "transport/solvers.hpp"

namespace ensgen::transport {
namespace {

using Point = FourierEnergy::Point;

double length(std::span<const double> vector) { return std::sqrt(algebra::dot(vector, vector)); }

class FourierSolver final : public Solver {
 public:
  explicit FourierSolver(FourierEnergy energy) : energy_(std::move(energy)) {}

 protected:
  Distance solve_unit(const Matrix<double>& f, const WarmStart& /*start*/) override {
    constexpr std::size_t most_iterations = 1000;
    constexpr double stationary = 1e-9;
    size_ = energy_.pose(f);
    if (size_ < 1e-14) {
      throw InputError(
          "the masses differ only in waves beyond the Fourier method's modes, or in one that "
          "alternates from cell to cell, which no mode holds; use the grid method");
    }
    // From other starts, changes in the sign of σ pin false zeros of μ.
    std::vector<double> constant(energy_.unknowns());
    constant.front() = 1;
    now_ = energy_.at(std::move(constant)).value_or(Point{});
    iterations_ = 0;
    for (double tau = 0.1; length(now_.gradient) > stationary && iterations_ < most_iterations;) {
      std::optional<Point> next = euler_step(tau);
      // The last steps lower the energy by less than its rounding.
      const bool accepted = next && next->value <= now_.value * (1 + 1e-12);
      if (accepted) now_ = std::move(*next);
      tau *= accepted ? 2 : 0.25;
    }
    return {.value = size_ * (now_.value + FourierEnergy::floor) / 2,
            .iterations = iterations_,
            .converged = length(now_.gradient) <= stationary};
  }

  Matrix<double> unit_potential() const override { return energy_.potential_on_cells(now_); }

  Flow unit_flow() const override {
    Flow flow = energy_.flow_on_cells(now_);
    flow.scale(size_);
    return flow;
  }

  bool has_bounds() const override { return false; }

 private:
  /// Solves grad F(c) + (c - c_now) / τ = 0. Empty if that is not convex on the way, or too slow.
  std::optional<Point> euler_step(double tau) {
    constexpr int most_newton_steps = 8;
    std::optional<Point> point = now_;
    std::vector<double> residual = now_.gradient;
    for (int step = 0; step < most_newton_steps; ++step) {
      ++iterations_;
      Matrix<double>& jacobian = point->hessian;
      for (std::size_t i = 0; i < residual.size(); ++i) jacobian(i, i) += 1 / tau;
      if (!factor_.factorise(jacobian)) return std::nullopt;
      std::vector<double> c = factor_.solve(residual);
      std::ranges::transform(point->c, c, c.begin(), std::minus());
      point = energy_.at(std::move(c));
      if (!point) return std::nullopt;
      for (std::size_t i = 0; i < residual.size(); ++i) {
        residual[i] = point->gradient[i] + (point->c[i] - now_.c[i]) / tau;
      }
      if (length(residual) <= 0.01 * length(now_.gradient)) return point;
    }
    return std::nullopt;
  }

  FourierEnergy energy_;
  algebra::Cholesky factor_;
  Point now_;
  double size_ = 0;
  std::size_t iterations_ = 0;
};

}  // namespace

std::unique_ptr<Solver> fourier_solver(std::size_t rows, std::size_t columns,
                                       const Options& options) {
  // A circle has two waves a mode. The time grows as the cube of all the products of waves.
  const bool line = rows == 1 || columns == 1;
  const std::size_t waves_a_mode = options.periodic ? 2 : 1;
  const std::size_t resolved = std::max(rows, columns) - 1;
  const std::size_t usual = line ? std::clamp<std::size_t>(resolved / waves_a_mode, 64, 128)
                                 : std::clamp<std::size_t>(resolved, 12, 24) / waves_a_mode;
  const std::size_t most = (line ? 512 : 80) / waves_a_mode;
  if (options.modes > most) throw input_error("--modes can be at most {} for this grid", most);
  return std::make_unique<FourierSolver>(
      FourierEnergy(rows, columns, options.periodic, options.modes.value_or(usual)));
}

}  // namespace ensgen::transport
