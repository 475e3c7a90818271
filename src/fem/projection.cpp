#include "fem/projection.hpp"

#include <algorithm>
#include <utility>

#include "algebra/dense.hpp"

namespace ensgen::fem {
namespace {

/// Some rows of one patch's matrix: few enough to stay in the cache.
struct Strip {
  struct Entry {
    int column;
    double weight;
  };

  std::vector<int> nodes;
  std::vector<std::size_t> ends;  // of each node's entries
  std::vector<Entry> entries;

  /// Adds V K V' for these rows of K.
  void add_to(Matrix<double>& projected, const Matrix<double>& vectors) const {
    Matrix<double> values(vectors.rows(), nodes.size());
    Matrix<double> images(vectors.rows(), nodes.size());
    for (std::size_t k = 0; k < vectors.rows(); ++k) {
      const std::span<const double> vector = vectors.row(k);
      for (std::size_t i = 0, e = 0; i < nodes.size(); ++i) {
        double sum = 0;
        for (; e < ends[i]; ++e) sum += entries[e].weight * vector[entries[e].column];
        values(k, i) = vector[nodes[i]];
        images(k, i) = sum;
      }
    }
    algebra::multiply(projected, values, algebra::transposed(images), 1);
  }
};

class Projection final : public LinearOperator {
 public:
  Projection(const Equation& equation, Patches patches)
      : equation_(&equation), patches_(std::move(patches)) {}

  std::size_t terms() const override { return patches_.count; }

  Matrix<double> weights(const Matrix<double>& parameters) const override {
    return patches_.values(parameters);
  }

  std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) override {
    if (strips_.empty()) cut_strips();
    for (std::size_t term = 0; term < terms(); ++term) {
      Matrix<double> projected(vectors.rows(), vectors.rows());
      for (const Strip& strip : strips_[term]) strip.add_to(projected, vectors);
      receive(term, projected);
    }
    return algebra::times(vectors, load_);
  }

 private:
  void cut_strips() {
    constexpr std::size_t most_rows = 256;
    System system = assemble(
        {.mesh = equation_->mesh, .regions = patches_.of_cell, .source = equation_->source});
    load_ = std::move(system.load);
    strips_.resize(terms());
    for (const auto& [row, column, patch, weight] : system.matrix) {
      std::vector<Strip>& strips = strips_[patch];
      if (strips.empty() || strips.back().nodes.back() != row) {
        if (strips.empty() || strips.back().nodes.size() == most_rows) strips.emplace_back();
        strips.back().nodes.push_back(row);
        strips.back().ends.emplace_back();
      }
      strips.back().entries.push_back({column, weight});
      strips.back().ends.back() = strips.back().entries.size();
    }
  }

  const Equation* equation_;
  Patches patches_;
  std::vector<std::vector<Strip>> strips_;  // for each patch
  std::vector<double> load_;
};

}  // namespace

std::shared_ptr<LinearOperator> make_projection(const Equation& equation, Patches patches) {
  return std::make_shared<Projection>(equation, std::move(patches));
}

}  // namespace ensgen::fem
