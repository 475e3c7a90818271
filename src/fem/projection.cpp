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

/// V f for the rows of V, as a term: see LinearOperator.
void subtract_load(Matrix<double>& projected, std::span<const double> load) {
  const std::size_t origin = projected.rows() - 1;
  for (std::size_t i = 0; i < load.size(); ++i) {
    projected(origin, i) -= load[i];
    projected(i, origin) -= load[i];
  }
}

/// The terms are one for each patch, then the parameter-dependent loads. A reduced basis does not
/// satisfy random Dirichlet values by itself, so a penalty far stiffer than any patch imposes them,
/// with a term for each forcing.
class Projection final : public LinearOperator {
 public:
  Projection(const Equation& equation, Patches patches)
      : equation_(&equation), patches_(std::move(patches)) {
    for (const Forcing& forcing : varying()) {
      for (const auto& [node, value] : forcing.fixed) penalties_[node] = 0;
    }
  }

  std::size_t terms() const override {
    return patches_.count + varying().size() + (penalties_.empty() ? 0 : 1 + varying().size());
  }

  Matrix<double> weights(const Matrix<double>& parameters) const override {
    constexpr double stiffer = 1e7;
    Matrix<double> on_patches = patches_.values(parameters);
    if (varying().empty()) return on_patches;
    Matrix<double> all(parameters.rows(), terms());
    for (std::size_t i = 0; i < all.rows(); ++i) {
      const std::vector<double> amplitudes = equation_->amplitudes(parameters.row(i));
      auto next = std::ranges::copy(on_patches.row(i), all.row(i).begin()).out;
      next = std::copy(amplitudes.begin() + 1, amplitudes.end(), next);
      if (penalties_.empty()) continue;
      const double penalty = stiffer * std::ranges::max(on_patches.row(i));
      std::ranges::transform(amplitudes, next, [&](double a) { return penalty * a; });
    }
    return all;
  }

  std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) override {
    if (strips_.empty()) cut_strips();
    std::size_t term = 0;
    const auto hand_over = [&](const auto& fill) {
      Matrix<double> projected(vectors.rows(), vectors.rows());
      fill(projected);
      receive(term++, projected);
    };
    for (const std::vector<Strip>& strips : strips_) {
      hand_over([&](Matrix<double>& projected) {
        for (const Strip& strip : strips) strip.add_to(projected, vectors);
      });
    }
    for (const Forcing& forcing : varying()) {
      hand_over([&](Matrix<double>& projected) {
        subtract_load(projected, algebra::times(vectors, forcing.load));
      });
    }
    for (std::size_t k = 0; term < terms(); ++k) {
      hand_over([&](Matrix<double>& projected) { add_penalty(projected, vectors, k); });
    }
    return algebra::times(vectors, equation_->forcings.front().load);
  }

 private:
  std::span<const Forcing> varying() const { return std::span(equation_->forcings).subspan(1); }

  void add_penalty(Matrix<double>& projected, const Matrix<double>& vectors,
                   std::size_t forcing) const {
    const std::map<int, double>& fixed = equation_->forcings[forcing].fixed;
    std::vector<double> load(vectors.columns());
    Strip diagonal;
    for (const auto& [node, weight] : penalties_) {
      if (fixed.contains(node)) load[node] = weight * fixed.at(node);
      diagonal.nodes.push_back(node);
      diagonal.entries.push_back({node, weight});
      diagonal.ends.push_back(diagonal.entries.size());
    }
    if (forcing == 0) diagonal.add_to(projected, vectors);
    subtract_load(projected, algebra::times(vectors, load));
  }

  void cut_strips() {
    constexpr std::size_t most_rows = 256;
    const System system = assemble({.mesh = equation_->mesh,
                                    .regions = patches_.of_cell,
                                    .forcings = {{.load = equation_->forcings.front().load}}});
    strips_.resize(patches_.count);
    for (const auto& [i, j, patch, weight] : system.matrix) {
      const int row = system.free_nodes[i];
      const int column = system.free_nodes[j];
      if (row == column && penalties_.contains(row)) penalties_[row] += weight;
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
  std::map<int, double> penalties_;         // the stiffness of each node whose value varies
};

}  // namespace

std::shared_ptr<LinearOperator> make_projection(const Equation& equation, Patches patches) {
  return std::make_shared<Projection>(equation, std::move(patches));
}

}  // namespace ensgen::fem
