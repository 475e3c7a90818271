#include "fem/diffusion.hpp"

#include <optional>
#include <utility>

#include "fem/projection.hpp"
#include "fem/quantities.hpp"
#include "fem/residual.hpp"
#include "fem/solver.hpp"

namespace ensgen::fem {
namespace {

class Diffusion final : public Model, public DiscreteEquation {
 public:
  Diffusion(Equation equation, std::unique_ptr<Coefficient> coefficient,
            const SolverOptions& options)
      : equation_(std::move(equation)), coefficient_(std::move(coefficient)), options_(options) {}

  const Matrix<double>& coordinates() const override { return equation_.mesh.coordinates; }

  Matrix<int> cells() const override { return equation_.mesh.cells; }

  std::size_t grid_side() const override { return equation_.mesh.grid_side; }
  const DiscreteEquation* equation() const override { return this; }
  bool is_costly() const override { return false; }

  double solve_seconds() const override {
    return plain_solve_seconds(coordinates().rows(), equation_.mesh.dimension());
  }

  void check(std::span<const double> parameters) const override {
    coefficient_->values(parameters);
  }

  Matrix<double> evaluate(const Matrix<double>& parameters,
                          const Evaluation& /*evaluation*/) override {
    Matrix<double> fields(parameters.rows(), outputs());
    for (std::size_t i = 0; i < fields.rows(); ++i) solve_into(fields.row(i), parameters.row(i));
    return fields;
  }

  std::shared_ptr<LinearOperator> linear_operator(std::size_t terms) const override {
    return make_projection(equation_, coefficient_->patches(terms));
  }

  std::unique_ptr<Residual> residual() const override {
    return make_residual(equation_, *coefficient_);
  }

  Quantity quantity(const QuantitySpec& spec) const override {
    return make_quantity(spec, equation_, *coefficient_);
  }

 private:
  void solve_into(std::span<double> u, std::span<const double> parameters) {
    const std::vector<double> coefficients = coefficient_->values(parameters);
    const std::vector<double> amplitudes = equation_.amplitudes(parameters);
    for (std::size_t k = 0; k < amplitudes.size(); ++k) {
      for (const auto& [node, value] : equation_.forcings[k].fixed)
        u[node] += amplitudes[k] * value;
    }
    if (equation_.forcings.front().fixed.size() == u.size()) return;

    if (!solver_) {
      System system = assemble(equation_);
      solver_.emplace(system, options_);
      free_nodes_ = std::move(system.free_nodes);
    }
    const std::span<const double> free = solver_->solve(coefficients, amplitudes);
    for (std::size_t i = 0; i < free.size(); ++i) u[free_nodes_[i]] = free[i];
    for (std::size_t node = 0; const int image : equation_.images) u[node++] = u[image];
  }

  Equation equation_;
  std::unique_ptr<Coefficient> coefficient_;
  SolverOptions options_;
  std::vector<int> free_nodes_;
  std::optional<Solver> solver_;
};

}  // namespace

std::unique_ptr<Model> make_diffusion(Equation equation, std::vector<Piece> pieces,
                                      const SolverOptions& options) {
  std::unique_ptr<Coefficient> coefficient =
      piecewise_coefficient(equation.regions, std::move(pieces));
  return std::make_unique<Diffusion>(std::move(equation), std::move(coefficient), options);
}

std::unique_ptr<Model> make_diffusion(Equation equation, LogField field, SolverOptions options) {
  equation.regions = counting<int>(equation.mesh.cells.rows());
  options.large_regions = false;
  std::unique_ptr<Coefficient> coefficient =
      field_coefficient(std::move(field), centroids(equation.mesh));
  return std::make_unique<Diffusion>(std::move(equation), std::move(coefficient), options);
}

}  // namespace ensgen::fem
