#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <petscksp.h>

#include "core/handle.hpp"

namespace ensgen::fem {

using MatHandle = Handle<Mat, MatDestroy>;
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
  Handle<Vec, VecDestroy> vec_;
};

/// Makes `pc` a Cholesky factorisation, whose symbolic part is computed once. Supernodes pay off
/// on large matrices, and are used where PETSc has CHOLMOD.
void use_cholesky(PC pc, bool supernodal);

}  // namespace ensgen::fem
