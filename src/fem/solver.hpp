#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "fem/assembly.hpp"
#include "fem/method.hpp"
#include "fem/operator.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

/// A rough time for one solve without condensation. Only sizes enter, never a clock, so every
/// rank makes the same choices.
double plain_solve_seconds(std::size_t unknowns, std::size_t dimension);

/// Solves one system for many sets of coefficients. PETSc's options override its choices.
class Solver {
 public:
  /// The system has at least one unknown. Throws InputError for options that PETSc refuses.
  Solver(const System& system, const SolverOptions& options);

  /// The values at the free nodes, valid until the next call. Throws unless they are accurate.
  std::span<const double> solve(std::span<const double> coefficients,
                                std::span<const double> amplitudes);

 private:
  PC preconditioner() const;
  void choose_method(const System& system, const SolverOptions& options);
  void verify();
  void verify_rounding();

  std::vector<Term> lift_;
  Matrix<double> loads_;
  std::vector<double> coefficients_;
  Operator matrix_;
  SharedVector right_;
  SharedVector solution_;
  SharedVector scratch_;
  SharedVector diagonal_;
  std::unique_ptr<Shell> shell_;
  KspHandle ksp_;
  double tolerance_ = 0;
};

}  // namespace ensgen::fem
