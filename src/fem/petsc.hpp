#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <petscksp.h>

#include "core/handle.hpp"

namespace ensgen::fem {

using MatHandle = Handle<Mat, MatDestroy>;
using VecHandle = Handle<Vec, VecDestroy>;
using PcHandle = Handle<PC, PCDestroy>;
using KspHandle = Handle<KSP, KSPDestroy>;

/// Throws with PETSc's own message: InputError if an option names something that is not there.
void check(PetscErrorCode code);

/// Numbers that both we and PETSc work on.
class SharedVector {
 public:
  explicit SharedVector(std::size_t size);

  std::size_t size() const { return values_.size(); }
  double& operator[](std::size_t i) { return values_[i]; }
  std::span<double> values() { return values_; }

  /// Also makes PETSc forget the norms that it has cached, so call it after changing values.
  Vec vec();

 private:
  std::vector<double> values_;
  VecHandle vec_;
};

/// A preconditioner of our own.
class Shell {
 public:
  virtual ~Shell() = default;

  /// Follows each assembly of the matrix.
  virtual void factorise(std::span<const double> coefficients) = 0;

  /// Makes `pc` apply it. That keeps a pointer to this.
  void install(PC pc, const char* name);

 private:
  virtual void apply(Vec right, Vec solution) = 0;
};

/// Without a type as yet.
PcHandle preconditioner_of(Mat matrix);

/// Makes `pc` a Cholesky factorisation, whose symbolic part is computed once. Supernodes pay off
/// on large matrices, and are used where PETSc has CHOLMOD.
void use_cholesky(PC pc, bool supernodal);

}  // namespace ensgen::fem
