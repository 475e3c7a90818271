#include "estimate/folds.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "statistics/cross_fit.hpp"
#include "statistics/moments.hpp"

namespace ensgen::estimate {

Folds::Folds(execution::SolveSet set, Solves data, const Options& options)
    : set_(std::move(set)),
      options_(&options),
      data_(std::move(data)),
      solution_means_(means_by_fold(data_.solutions)) {
  const std::size_t training =
      options.generator == no_generator ? 1 : std::min(options.training, solves());
  const auto learnt = [&] { return copy_of(algebra::rows_of(data_.solutions, 0, training)); };
  scaling_ = model().names().empty() ? algebra::ColumnScaling(std::vector(model().outputs(), 1.0))
                                     : algebra::ColumnScaling(learnt());

  // Fits are stored in the basis's coordinates, which rounding decides in part. So it is stored.
  const std::string key = formatted("{}/basis/{}", set_.name(), training);
  algebra::Embedding stored = executor().remember(key, [&] {
    algebra::Embedding made = algebra::span_of(scaling_.apply(learnt()));
    made.subspace.vectors = scaling_.undo(std::move(made.subspace.vectors));
    return made;
  });
  basis_ = std::move(stored.subspace);
  coordinates_ = std::move(stored.coordinates);
  space_name_ = formatted("{}/{}/{}", key, name_of(options.generated_design),
                          execution::digest(specs_of(options.quantities)));
}

execution::Shared<ReducedSpace> Folds::space() const {
  return {space_name_, [this] {
            return ReducedSpace{basis_, specs_of(options_->quantities), options_->generated_design};
          }};
}

Matrix<double> Folds::quantities() const {
  Matrix<double> all(solves(), 0);
  for (const NamedQuantity& each : options_->quantities) {
    const Quantity quantity = model().quantity(each.spec);
    all = beside(all,
                 {solves(), 1, quantity.values(data_.parameters, quantity.probe(data_.solutions))});
  }
  return all;
}

Matrix<double> means_by_fold(const Matrix<double>& by_solve) {
  using statistics::most_folds;
  Matrix<double> means(std::min(most_folds, by_solve.rows()), by_solve.columns());
  for (std::size_t fold = 0; fold < means.rows(); ++fold) {
    statistics::Moments moments(means.columns());
    for (std::size_t i = fold; i < by_solve.rows(); i += most_folds) moments.add(by_solve.row(i));
    means.set_row(fold, moments.mean());
  }
  return means;
}

}  // namespace ensgen::estimate
