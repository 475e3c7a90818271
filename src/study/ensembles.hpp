#pragma once

#include <vector>

#include "execution/solves.hpp"
#include "statistics/moments.hpp"

namespace ensgen::study {

/// The most samples of quantities that an ensemble or the reference keeps, which bounds memory.
inline constexpr std::size_t most_samples = 65'536;

/// A row for each ensemble, and the samples of the study's quantities for each in turn.
struct Ensembles {
  Matrix<double> means;
  Matrix<double> deviations;
  Matrix<double> quantities;

  void append(const Ensembles& more) {
    means.append_rows(more.means);
    deviations.append_rows(more.deviations);
    quantities.append_rows(more.quantities);
  }
};

/// A study's quantities, which do not depend on the parameters. Any thread may use them.
class Probes {
 public:
  Probes(const Model& model, const std::vector<QuantitySpec>& specs)
      : quantities_(mapped(specs, std::bind_front(&Model::quantity, &model))) {}

  std::size_t size() const { return quantities_.size(); }

  /// A column for each quantity.
  Matrix<double> of(const Matrix<double>& solutions) const {
    Matrix<double> values(solutions.rows(), 0);
    for (const Quantity& quantity : quantities_) values = beside(values, quantity.probe(solutions));
    return values;
  }

 private:
  std::vector<Quantity> quantities_;
};

/// What is kept of a stream of solutions.
struct Tally {
  statistics::Moments moments;
  Matrix<double> quantities;

  static Tally empty(std::size_t outputs, const Probes& probes) {
    return {statistics::Moments(outputs), {0, probes.size()}};
  }

  void add(const Matrix<double>& solutions, const Probes& probes) {
    moments.add_rows(solutions);
    if (quantities.rows() >= most_samples) return;
    quantities.append_rows(probes.of(solutions));
    quantities.resize_rows(std::min(quantities.rows(), most_samples));
  }

  Ensembles ensemble() const {
    return {as_row(moments.mean()), as_row(moments.standard_deviation()), quantities};
  }
};

/// Of the first solves, one at a time.
inline Tally tally_of(const execution::SolveSet& set, std::size_t count, const Probes& probes) {
  Tally tally = Tally::empty(set.executor().setup().model->outputs(), probes);
  for (std::size_t row = 0; row < count; ++row) tally.add(set.rows(row, 1).solutions, probes);
  return tally;
}

}  // namespace ensgen::study
