#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fem/assembly.hpp"
#include "fem/operator.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

/// Sorts the unknowns into those inside one region and those on the interface between regions.
struct Partition {
  explicit Partition(const System& system);

  std::size_t longest_border() const;

  /// The sizes of the regions' dense blocks in the Schur complement, added up.
  std::size_t schur_entries() const;

  /// Too small for supernodes to pay.
  bool schur_is_small() const;

  std::vector<int> interior;
  std::vector<int> interface;
  std::vector<int> owner;  // the region of each interior unknown

  // The matrix's blocks, indexed by positions in the lists above.
  std::vector<Term> interior_terms;
  std::vector<Term> interface_terms;
  std::vector<Term> coupling;  // an interior row and an interface column

  /// For each region, the interface unknowns that its interior touches, in order.
  std::vector<std::vector<int>> borders;
};

/// An exact solver for coefficients that are constant on a few large regions.
///
/// Inside region k the matrix is D_k K_k, and K_k never changes, so the interiors are factorised
/// once. Eliminating them leaves the Schur complement S(D) = Σ D_k S_k on the interface. A solve
/// then costs a factorisation of that small matrix and two sweeps through the fixed factors.
/// Computing the S_k costs one sweep for each unknown on the longest border.
class Condensation final : public Shell {
 public:
  /// Neither the interior nor the interface may be empty.
  explicit Condensation(Partition partition);

  void factorise(std::span<const double> coefficients) override;

 private:
  std::vector<Term> schur_terms();
  void apply(Vec right, Vec solution) override;
  void solve(const double* right, double* solution);

  Partition parts_;
  std::vector<double> coefficients_;
  SharedVector inner_right_;
  SharedVector inner_solution_;
  SharedVector outer_right_;
  SharedVector outer_solution_;
  Operator inner_;
  PcHandle inner_factor_;
  Operator schur_;
  PcHandle schur_factor_;
};

}  // namespace ensgen::fem
