#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fem/assembly.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

/// A sparse, positive definite PETSc matrix with a fixed pattern, whose values are linear in the
/// regions' coefficients.
class Operator {
 public:
  /// The terms are as `merged` leaves them.
  Operator(std::span<const Term> terms, std::size_t size);

  /// One multiplication and addition a term.
  void assemble(std::span<const double> coefficients);

  Mat mat() const { return mat_.get(); }

 private:
  struct Contribution {
    int position;
    int region;
    double weight;
  };

  std::vector<Contribution> contributions_;
  std::vector<PetscInt> row_starts_;
  std::vector<PetscInt> columns_;
  std::vector<double> values_;
  MatHandle mat_;  // views the three arrays above
};

}  // namespace ensgen::fem
