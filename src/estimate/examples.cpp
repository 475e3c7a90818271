#include "estimate/examples.hpp"

#include <algorithm>
#include <ranges>

namespace ensgen::estimate {

Examples examples_of(const ControlVariate& variate) {
  using algebra::leading_columns;
  constexpr std::size_t solutions = 3;
  constexpr std::size_t values_each = 256;
  constexpr std::size_t most_outputs = 16;
  const Folds& folds = variate.folds();
  const algebra::Subspace& basis = folds.basis();
  const auto first_of = [](const Matrix<double>& all) {
    return copy_of(algebra::rows_of(all, 0, solutions));
  };
  Examples found{first_of(folds.data().solutions)};
  if (!variate.is_none())
    found.predicted = basis.lift(leading_columns(first_of(variate.predictions()), basis.rank()));

  const std::vector<NamedQuantity>& quantities = folds.options().quantities;
  found.scalars = quantities.empty()
                      ? mapped(folds.model().names().all() | std::views::take(most_outputs))
                      : mapped(quantities, &NamedQuantity::name);
  const std::size_t count = found.scalars.size();
  if (count == 0) return found;

  const Matrix<double> samples = variate.samples(std::min(variate.generated_each(), values_each));
  if (quantities.empty()) {
    found.solved_scalars = leading_columns(folds.data().solutions, count);
    found.generated_scalars =
        algebra::Subspace{leading_columns(basis.vectors, count)}.lift(samples);
  } else {
    found.solved_scalars = folds.quantities();
    found.generated_scalars =
        transpose_of(rows_of(algebra::transposed(samples), basis.rank(), count));
  }
  return found;
}

}  // namespace ensgen::estimate
