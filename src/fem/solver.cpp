#include "fem/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

#include "core/format.hpp"
#include "fem/condensation.hpp"
#include "fem/deflation.hpp"

namespace ensgen::fem {
namespace {

constexpr double iterative_tolerance = 1e-13;

// Models of each method's seconds a solve, fitted on one core. Only their ratios matter.

double cholesky_seconds(double n, std::size_t dimension) {
  return dimension == 2 ? 3e-9 * n * std::sqrt(n) : 8e-10 * n * n;
}

double supernodal_seconds(double n, std::size_t dimension) {
  return dimension == 2 ? 2e-7 * n + 1.4e-9 * n * std::sqrt(n) : 7e-7 * n + 1.1e-10 * n * n;
}

std::pair<double, Method> iterative_seconds(double n, std::size_t dimension) {
  return dimension == 2 ? std::pair(1.2e-6 * n + 1e-4, Method::multigrid)
                        : std::pair(1.3e-6 * n + 1e-3, Method::deflation);
}

/// With the set-up spread over the planned solves.
double condensation_seconds(const Partition& parts, std::size_t dimension, std::size_t solves) {
  const auto entries = to_real(parts.schur_entries());
  const auto longest = to_real(parts.longest_border());
  const auto interior = to_real(parts.interior.size());
  const auto interface = to_real(parts.interface.size());
  const double region = interior / to_real(parts.borders.size());
  const double sweep = interior * (dimension == 2 ? 1.2e-9 * std::log2(region + 2)  //
                                                  : 4e-9 * std::cbrt(region));
  const double supernodal_per_entry = dimension == 2 ? 1.1e-8 : 4e-8;
  const double per_entry = parts.schur_is_small() ? 6e-9 : supernodal_per_entry;
  const double factorisation = per_entry * entries + 3e-8 * interface;
  const double setup = longest * sweep + 1e-7 * entries + 2e-7 * interior;
  // Every rank repeats the set-up, so it is amortised over at most 1000 solves, however long the
  // run is.
  const auto carried_by = to_real(std::clamp<std::size_t>(solves, 1, 1000));
  return 2 * sweep + factorisation + setup / carried_by;
}

std::pair<double, Method> best_plain_method(std::size_t unknowns, std::size_t dimension) {
  const auto n = to_real(unknowns);
  return std::min({std::pair(cholesky_seconds(n, dimension), Method::cholesky),
                   std::pair(supernodal_seconds(n, dimension), Method::supernodal),
                   iterative_seconds(n, dimension)});
}

bool user_configures_preconditioner() {
  char* text = nullptr;
  check(PetscOptionsGetAll(nullptr, &text));
  const std::string options = text;
  check(PetscFree(text));
  return options.contains("-pc_");
}

double max_norm(SharedVector& vector) {
  double norm = 0;
  check(VecNorm(vector.vec(), NORM_INFINITY, &norm));
  return norm;
}

}  // namespace

double plain_solve_seconds(std::size_t unknowns, std::size_t dimension) {
  return best_plain_method(unknowns, dimension).first;
}

Solver::Solver(const System& system, const SolverOptions& options)
    : lift_(system.lift),
      loads_(system.loads),
      matrix_(system.matrix, loads_.rows()),
      right_(loads_.rows()),
      solution_(loads_.rows()),
      scratch_(loads_.rows()),
      diagonal_(loads_.rows()) {
  check(KSPCreate(PETSC_COMM_SELF, ksp_.out()));
  check(KSPSetOperators(ksp_.get(), matrix_.mat(), matrix_.mat()));
  check(KSPSetTolerances(ksp_.get(), iterative_tolerance, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  choose_method(system, options);
  try {
    check(KSPSetFromOptions(ksp_.get()));
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
  // Any of these would make a solution depend on what its rank solved before.
  check(KSPSetInitialGuessNonzero(ksp_.get(), PETSC_FALSE));
  check(KSPSetReusePreconditioner(ksp_.get(), PETSC_FALSE));
  check(PCGAMGSetReuseInterpolation(preconditioner(), PETSC_FALSE));

  double asked = 0;
  check(KSPGetTolerances(ksp_.get(), &asked, nullptr, nullptr, nullptr));
  tolerance_ = std::max(1e-10, 100 * asked);
}

PC Solver::preconditioner() const {
  PC pc = nullptr;
  check(KSPGetPC(ksp_.get(), &pc));
  return pc;
}

void Solver::choose_method(const System& system, const SolverOptions& options) {
  const bool overridden = user_configures_preconditioner();
  const bool automatic = options.method == Method::automatic;
  auto [seconds, method] = best_plain_method(loads_.rows(), system.dimension);
  if (!automatic) method = options.method;

  if (!overridden && ((automatic && options.large_regions) || method == Method::condensation)) {
    Partition parts(system);
    if (!parts.interior.empty() && !parts.interface.empty() &&
        (!automatic ||
         condensation_seconds(parts, system.dimension, options.planned_solves) < seconds)) {
      shell_ = std::make_unique<Condensation>(std::move(parts));
      method = Method::condensation;
    }
  }

  PC pc = preconditioner();
  if (overridden && method == Method::deflation) method = Method::multigrid;
  if (method == Method::deflation) shell_ = std::make_unique<Deflation>(system, matrix_.mat());
  if (shell_) {
    shell_->install(pc, method == Method::deflation ? "deflation" : "static condensation");
  } else if (method == Method::multigrid) {
    check(PCSetType(pc, PetscDefined(HAVE_HYPRE) ? PCHYPRE : PCGAMG));
  } else {
    use_cholesky(pc, method == Method::supernodal);
  }
  // The user's preconditioner need not be exact, so it gets an iteration around it.
  check(KSPSetType(ksp_.get(), method >= Method::multigrid || overridden ? KSPCG : KSPPREONLY));
}

std::span<const double> Solver::solve(std::span<const double> coefficients,
                                      std::span<const double> amplitudes) {
  // Scaling the equation keeps the units of D out of every threshold.
  const auto [smallest, largest] = std::ranges::minmax(coefficients);
  coefficients_.assign(coefficients.begin(), coefficients.end());
  for (double& coefficient : coefficients_) coefficient /= largest;
  for (std::size_t i = 0; i < loads_.rows(); ++i) {
    right_[i] =
        std::inner_product(amplitudes.begin(), amplitudes.end(), &loads_(i, 0), 0.0) / largest;
  }
  for (const auto& [row, forcing, region, weight] : lift_) {
    right_[row] -= coefficients_[region] * weight * amplitudes[forcing];
  }

  matrix_.assemble(coefficients_);
  if (shell_) shell_->factorise(coefficients_);
  check(KSPSolve(ksp_.get(), right_.vec(), solution_.vec()));
  verify();
  if (largest > 1e6 * smallest) verify_rounding();
  return solution_.values();
}

/// A direct solver always claims success, so the true residual is checked too. Each row is divided
/// by its diagonal, which gives it the units of u wherever D is small.
void Solver::verify() {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  check(KSPGetConvergedReason(ksp_.get(), &reason));
  if (reason < 0) {
    throw std::runtime_error(
        formatted("the solve did not converge ({})", KSPConvergedReasons[reason]));
  }
  check(MatMult(matrix_.mat(), solution_.vec(), scratch_.vec()));
  check(MatGetDiagonal(matrix_.mat(), diagonal_.vec()));
  const double limit = tolerance_ * max_norm(solution_);
  bool small = std::isfinite(limit);
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    small &= std::abs(scratch_[i] - right_[i]) <= limit * diagonal_[i];
  }
  if (!small) throw std::runtime_error("the solve did not converge (its residual is too large)");
}

/// A good conductor inside a poor one loses digits that no residual shows. Rounding acts like a
/// source of ε times the diagonal, so the response to that source estimates the relative error.
/// It follows `verify`, which has fetched the diagonal.
void Solver::verify_rounding() {
  check(KSPSolve(ksp_.get(), diagonal_.vec(), scratch_.vec()));
  const double error = std::numeric_limits<double>::epsilon() * max_norm(scratch_);
  if (std::isnan(error) || error > 1e-5) {
    throw std::runtime_error(formatted(
        "the coefficients differ too much for double precision (relative error about {:.0e})",
        error));
  }
}

}  // namespace ensgen::fem
