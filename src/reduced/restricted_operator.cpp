#include "reduced/restricted_operator.hpp"

#include <utility>

namespace ensgen::reduced {
namespace {

using algebra::product;
using algebra::transposed;

class RestrictedOperator final : public LinearOperator {
 public:
  RestrictedOperator(std::shared_ptr<LinearOperator> whole, const algebra::Subspace& subspace)
      : whole_(std::move(whole)), subspace_(&subspace) {}

  std::size_t terms() const override { return whole_->terms(); }

  Matrix<double> weights(const Matrix<double>& parameters) const override {
    return whole_->weights(parameters);
  }

  std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) override {
    const Matrix<double>& subspace = subspace_->vectors;
    const Matrix<double> mixtures = algebra::homogeneous(vectors);
    if (terms() * subspace.rows() > subspace.columns()) {
      return whole_->project(product(mixtures, subspace), receive);
    }
    // The projected terms take less memory than the subspace's basis, so they are cached and the
    // mesh is visited only once.
    if (projected_.empty()) {
      load_ = whole_->project(
          subspace, [&](std::size_t, const Matrix<double>& term) { projected_.push_back(term); });
    }
    for (std::size_t term = 0; term < terms(); ++term) {
      receive(term, product(product(mixtures, projected_[term]), transposed(mixtures)));
    }
    return algebra::times(mixtures, load_);
  }

 private:
  std::shared_ptr<LinearOperator> whole_;
  const algebra::Subspace* subspace_;
  std::vector<Matrix<double>> projected_;
  std::vector<double> load_;
};

}  // namespace

std::shared_ptr<LinearOperator> restricted_to(std::shared_ptr<LinearOperator> whole,
                                              const algebra::Subspace& subspace) {
  return std::make_shared<RestrictedOperator>(std::move(whole), subspace);
}

}  // namespace ensgen::reduced
