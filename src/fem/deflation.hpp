#pragma once

#include <span>

#include "fem/assembly.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

/// A preconditioner for large solids, with almost nothing to set up for each solve.
///
/// Incomplete Cholesky damps the short waves. The long ones are solved exactly, among the functions
/// that are constant on aggregates of a hundred nodes or so, which follow the regions and never
/// change. The two are balanced as in Mandel's method, which keeps the whole symmetric.
class Deflation final : public Shell {
 public:
  /// The matrix must outlive it.
  Deflation(const System& system, Mat matrix);

  void factorise(std::span<const double> coefficients) override;

 private:
  void apply(Vec right, Vec solution) override;

  Mat matrix_;
  MatHandle aggregates_;  // P, with a row for each unknown
  MatHandle image_;       // A P
  MatHandle coarse_;      // P' A P
  PcHandle fine_factor_;
  PcHandle coarse_factor_;
  VecHandle rest_;
  VecHandle sums_;
  VecHandle coarse_right_;
  VecHandle coarse_solution_;
};

}  // namespace ensgen::fem
