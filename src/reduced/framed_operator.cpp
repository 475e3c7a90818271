#include "reduced/framed_operator.hpp"

#include <utility>

namespace ensgen::reduced {
namespace {

using algebra::product;
using algebra::transposed;

class FramedOperator final : public LinearOperator {
 public:
  FramedOperator(std::shared_ptr<LinearOperator> whole, const algebra::Subspace& frame)
      : whole_(std::move(whole)), frame_(&frame) {}

  std::size_t terms() const override { return whole_->terms(); }

  Matrix<double> weights(const Matrix<double>& parameters) const override {
    return whole_->weights(parameters);
  }

  std::vector<double> project(const Matrix<double>& vectors, const Receiver& receive) override {
    const Matrix<double>& frame = frame_->vectors;
    const Matrix<double> mixtures = algebra::homogeneous(vectors);
    if (terms() * frame.rows() > frame.columns()) {
      return whole_->project(product(mixtures, frame), receive);
    }
    // The terms are smaller in the frame than the frame itself, so the mesh is visited only once.
    if (projected_.empty()) {
      load_ = whole_->project(
          frame, [&](std::size_t, const Matrix<double>& term) { projected_.push_back(term); });
    }
    for (std::size_t term = 0; term < terms(); ++term) {
      receive(term, product(product(mixtures, projected_[term]), transposed(mixtures)));
    }
    return algebra::times(mixtures, load_);
  }

 private:
  std::shared_ptr<LinearOperator> whole_;
  const algebra::Subspace* frame_;
  std::vector<Matrix<double>> projected_;
  std::vector<double> load_;
};

}  // namespace

std::shared_ptr<LinearOperator> in_frame(std::shared_ptr<LinearOperator> whole,
                                         const algebra::Subspace& frame) {
  return std::make_shared<FramedOperator>(std::move(whole), frame);
}

}  // namespace ensgen::reduced
