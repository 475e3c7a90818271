#include "fem/deflation.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

/// Compact clusters, cut where regions meet unless that makes too many.
std::vector<int> aggregates_of(const System& system) {
  constexpr std::size_t nodes_in_each = 128;
  const std::size_t size = system.free_nodes.size();
  std::vector<int> compact = mesh::clusters(system.points, 1 + size / nodes_in_each);
  auto labels = mapped(compact, [](int cluster) { return std::array{cluster, INT_MAX, 0}; });
  for (const Term& term : system.matrix) {
    auto& [cluster, lowest, highest] = labels[term.row];
    lowest = std::min(lowest, term.region);
    highest = std::max(highest, term.region);
  }
  std::map<std::array<int, 3>, int> numbers;
  std::vector<int> cut = mapped(labels, [&](const auto& label) {
    return numbers.try_emplace(label, narrow<int>(numbers.size())).first->second;
  });
  if (std::cmp_less(std::ranges::max(cut), 100 + 4 * size / nodes_in_each)) return cut;
  return compact;
}

}  // namespace

Deflation::Deflation(const System& system, Mat matrix) : matrix_(matrix) {
  const std::vector<int> aggregates = aggregates_of(system);
  check(MatCreateSeqAIJ(PETSC_COMM_SELF, narrow<PetscInt>(aggregates.size()),
                        std::ranges::max(aggregates) + 1, 1, nullptr, aggregates_.out()));
  for (PetscInt row = 0; const int aggregate : aggregates) {
    check(MatSetValue(aggregates_.get(), row++, aggregate, 1, INSERT_VALUES));
  }
  check(MatAssemblyBegin(aggregates_.get(), MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(aggregates_.get(), MAT_FINAL_ASSEMBLY));
  check(MatCreateVecs(aggregates_.get(), sums_.out(), rest_.out()));
  check(VecDuplicate(sums_.get(), coarse_right_.out()));
  check(VecDuplicate(sums_.get(), coarse_solution_.out()));

  check(MatMatMult(matrix_, aggregates_.get(), MAT_INITIAL_MATRIX, PETSC_DETERMINE, image_.out()));
  check(MatTransposeMatMult(aggregates_.get(), image_.get(), MAT_INITIAL_MATRIX, PETSC_DETERMINE,
                            coarse_.out()));
  check(MatSetOption(coarse_.get(), MAT_SPD, PETSC_TRUE));
  check(MatSetOption(coarse_.get(), MAT_SPD_ETERNAL, PETSC_TRUE));
  coarse_factor_ = preconditioner_of(coarse_.get());
  use_cholesky(coarse_factor_.get(), std::ranges::max(aggregates) > 3000);
  fine_factor_ = preconditioner_of(matrix_);
  check(PCSetType(fine_factor_.get(), PCICC));
  check(PCFactorSetZeroPivot(fine_factor_.get(), 0));
}

void Deflation::factorise(std::span<const double> /*coefficients*/) {
  check(MatMatMult(matrix_, aggregates_.get(), MAT_REUSE_MATRIX, PETSC_DETERMINE, image_.out()));
  check(MatTransposeMatMult(aggregates_.get(), image_.get(), MAT_REUSE_MATRIX, PETSC_DETERMINE,
                            coarse_.out()));
  check(PCSetUp(coarse_factor_.get()));
  check(PCSetUp(fine_factor_.get()));
}

/// With Q = P (P' A P)⁻¹ P': z = M⁻¹ (r - A Q r), and then z + Q (r - A z).
void Deflation::apply(Vec right, Vec solution) {
  check(MatMultTranspose(aggregates_.get(), right, sums_.get()));
  check(PCApply(coarse_factor_.get(), sums_.get(), coarse_solution_.get()));
  check(VecScale(coarse_solution_.get(), -1));
  check(MatMultAdd(image_.get(), coarse_solution_.get(), right, rest_.get()));
  check(PCApply(fine_factor_.get(), rest_.get(), solution));
  check(MatMultTranspose(image_.get(), solution, coarse_right_.get()));
  check(VecAYPX(coarse_right_.get(), -1, sums_.get()));
  check(PCApply(coarse_factor_.get(), coarse_right_.get(), coarse_solution_.get()));
  check(MatMultAdd(aggregates_.get(), coarse_solution_.get(), solution, solution));
}

}  // namespace ensgen::fem
