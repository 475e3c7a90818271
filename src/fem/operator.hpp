#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "fem/assembly.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

/// A positive definite PETSc matrix with a fixed pattern, whose values are linear in the regions'
/// coefficients.
class Operator {
 public:
  enum class Storage : std::uint8_t { sparse, dense };

  /// The terms are as `merged` leaves them.
  Operator(std::span<const Term> terms, std::size_t size, Storage storage = Storage::sparse);

  /// One multiplication and addition a term.
  void assemble(std::span<const double> coefficients);

  Mat mat() const { return mat_.get(); }

 private:
  struct Contribution {
    int position;
    int region;
    double weight;
  };

  Storage storage_;
  std::vector<Contribution> contributions_;
  std::vector<PetscInt> row_starts_;
  std::vector<PetscInt> columns_;
  std::vector<double> values_;
  MatHandle mat_;  // views the three arrays above
};

}  // namespace ensgen::fem
