#include <numeric>

#include "transport/certificate.hpp"
#include "transport/solvers.hpp"

namespace ensgen::transport {
namespace {

bool suits_splitting(const Layout& layout, double tolerance) {
  const bool newton_is_quick = !layout.periodic && layout.cells() <= std::size_t{32} * 32;
  return tolerance >= (newton_is_quick ? 1e-3 : 1e-4);
}

class GridSolver final : public Solver {
 public:
  GridSolver(const Layout& layout, double tolerance) : certificate_(layout, tolerance) {
    if (suits_splitting(layout, tolerance)) {
      splitting_ = make_splitting(layout, tolerance);
    } else {
      newton_ = make_newton(layout, tolerance);
    }
  }

 protected:
  Distance solve_unit(const Matrix<double>& f, const WarmStart& start) override {
    certificate_.pose(f);
    std::size_t iterations = 0;
    if (!start.empty()) {
      const Iterate iterate = unpacked(start);
      iterations += (splitting_ ? splitting_ : newton_)->run(certificate_, &iterate);
    } else if (splitting_) {
      iterations += splitting_->run(certificate_, nullptr);
    }
    if (!certificate_.is_met()) {
      if (!newton_) newton_ = make_newton(certificate_.layout(), certificate_.tolerance());
      iterations += newton_->run(certificate_, nullptr);
    }
    const Bounds bounds = certificate_.bounds();
    return {std::midpoint(bounds.lower, bounds.upper), bounds, iterations, certificate_.is_met()};
  }

  Matrix<double> unit_potential() const override {
    return certificate_.layout().gather(certificate_.best().u);
  }

  /// A cell takes the mean of its corners.
  Flow unit_flow() const override {
    const Layout& layout = certificate_.layout();
    const Triples<double>& m = certificate_.best().m;
    const Matrix<double> zeros(layout.rows, layout.columns);
    const double share = to_real(layout.cells()) / 4;
    Flow flow{zeros, zeros, zeros};
    for (std::size_t j = 0; j < layout.rows; ++j) {
      for (std::size_t i = 0; i < layout.columns; ++i) {
        const std::size_t p = layout.cell(j, i);
        for (const std::size_t corner : {p, p - 1, p - layout.stride(), p - layout.stride() - 1}) {
          flow.density(j, i) += share * norm(m[corner]);
          flow.flux_x(j, i) -= share * m.x[corner];
          flow.flux_y(j, i) -= share * m.y[corner];
        }
      }
    }
    return flow;
  }

  WarmStart unit_warm_start() const override {
    const auto& [u, m] = certificate_.best();
    WarmStart start;
    for (const Array<double>* part : {&u, &m.x, &m.y, &m.twist}) {
      start.insert(start.end(), part->begin(), part->end());
    }
    return start;
  }

 private:
  Iterate unpacked(std::span<const double> start) const {
    Iterate iterate(certificate_.layout());
    if (start.size() != 4 * iterate.u.size()) throw std::length_error("another grid's warm start");
    for (Array<double>* part : {&iterate.u, &iterate.m.x, &iterate.m.y, &iterate.m.twist}) {
      std::ranges::copy(start.first(part->size()), part->begin());
      start = start.subspan(part->size());
    }
    return iterate;
  }

  Certificate certificate_;
  std::unique_ptr<Optimiser> splitting_;
  std::unique_ptr<Optimiser> newton_;  // which also takes over if another attempt fails
};

}  // namespace

std::unique_ptr<Solver> grid_solver(std::size_t rows, std::size_t columns, const Options& options) {
  return std::make_unique<GridSolver>(Layout{rows, columns, options.periodic}, options.tolerance);
}

}  // namespace ensgen::transport
