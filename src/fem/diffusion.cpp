#include "fem/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "fem/solver.hpp"

namespace ensgen::fem {
namespace {

class Diffusion final : public Problem {
 public:
  Diffusion(Equation equation, const SolverOptions& options)
      : equation_(std::move(equation)),
        options_(options),
        regions_(std::ranges::max(equation_.regions) + 1) {}

  std::vector<std::string> parameter_names() const override {
    std::vector<std::string> names;
    for (std::size_t i = 1; i <= regions_; ++i) names.push_back(std::format("D{}", i));
    return names;
  }

  const Matrix<double>& coordinates() const override { return equation_.mesh.coordinates; }

  double solve_seconds() const override {
    return plain_solve_seconds(coordinates().rows(), equation_.mesh.dimension());
  }

  void check(std::span<const double> parameters) const override {
    if (parameters.size() != regions_) {
      throw InputError(std::format("{} coefficients for {} regions", parameters.size(), regions_));
    }
    for (std::size_t i = 0; i < regions_; ++i) {
      if (!std::isfinite(parameters[i]) || parameters[i] <= 0) {
        throw InputError(std::format("D{} must be positive, not {}", i + 1, parameters[i]));
      }
    }
  }

  std::vector<double> solve(std::span<const double> parameters) override {
    check(parameters);
    std::vector<double> u(coordinates().rows());
    for (const auto& [node, value] : equation_.fixed) u[node] = value;
    if (equation_.fixed.size() == u.size()) return u;

    if (!solver_) {
      System system = assemble(equation_);
      solver_.emplace(system, options_);
      free_nodes_ = std::move(system.free_nodes);
    }
    const std::span<const double> free = solver_->solve(parameters);
    for (std::size_t i = 0; i < free.size(); ++i) u[free_nodes_[i]] = free[i];
    return u;
  }

 private:
  Equation equation_;
  SolverOptions options_;
  std::size_t regions_;
  std::vector<int> free_nodes_;
  std::optional<Solver> solver_;
};

}  // namespace

std::unique_ptr<Problem> make_diffusion(Equation equation, const SolverOptions& options) {
  return std::make_unique<Diffusion>(std::move(equation), options);
}

}  // namespace ensgen::fem
