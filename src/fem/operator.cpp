#include "fem/operator.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace ensgen::fem {

Operator::Operator(std::span<const Term> terms, std::size_t size) {
  const auto n = narrow<PetscInt>(size);
  contributions_.reserve(terms.size());
  row_starts_.resize(size + 1);
  const Term* last = nullptr;
  for (const Term& term : terms) {
    if (last == nullptr || last->row != term.row || last->column != term.column) {
      columns_.push_back(term.column);
      ++row_starts_[term.row + 1];
    }
    contributions_.push_back({narrow<int>(columns_.size() - 1), term.region, term.weight});
    last = &term;
  }
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  values_.resize(columns_.size());
  check(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, n, n, row_starts_.data(), columns_.data(),
                                  values_.data(), mat_.out()));
  check(MatSetOption(mat(), MAT_SPD, PETSC_TRUE));
  check(MatSetOption(mat(), MAT_SPD_ETERNAL, PETSC_TRUE));
}

void Operator::assemble(std::span<const double> coefficients) {
  // Borrowing the array is how PETSc learns that the values, and only they, have changed.
  double* values = nullptr;
  check(MatSeqAIJGetArray(mat(), &values));
  std::fill_n(values, values_.size(), 0.0);
  for (const auto& [position, region, weight] : contributions_) {
    values[position] += coefficients[region] * weight;
  }
  check(MatSeqAIJRestoreArray(mat(), &values));
}

}  // namespace ensgen::fem
