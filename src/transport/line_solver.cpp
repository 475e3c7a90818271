#include <algorithm>
#include <cmath>
#include <numeric>

#include "transport/solvers.hpp"

namespace ensgen::transport {
namespace {

/// The flux through each face is the mass before it. On a circle, any constant may be added, and
/// the best leaves a median of zero.
class LineSolver final : public Solver {
 public:
  explicit LineSolver(bool periodic) : periodic_(periodic) {}

 protected:
  Distance solve_unit(const Matrix<double>& f, const WarmStart& /*start*/) override {
    zeros_ = Matrix<double>(f.rows(), f.columns());
    flux_.resize(f.values().size());
    std::partial_sum(f.values().begin(), f.values().end(), flux_.begin());
    flux_.back() = 0;
    if (periodic_) {
      std::vector<double> sorted = flux_;
      const auto middle = sorted.begin() + std::ssize(sorted) / 2;
      std::ranges::nth_element(sorted, middle);
      for (double& flux : flux_) flux -= *middle;
    }
    double distance = 0;
    for (const double flux : flux_) distance += std::abs(flux) / to_real(flux_.size());
    return {.value = distance, .bounds = Bounds{distance, distance}};
  }

  Matrix<double> unit_potential() const override {
    // On a circle, the faces without flux take the slope that closes the potential.
    const auto count = [&](auto test) { return to_real(std::ranges::count_if(flux_, test)); };
    const double idle = count([](double flux) { return flux == 0; });
    const double forward = count([](double flux) { return flux > 0; });
    const auto faces = to_real(flux_.size());
    const double idle_drop = periodic_ ? (faces - idle - 2 * forward) / idle : 0;
    Matrix<double> u = zeros_;
    for (std::size_t i = 0; i + 1 < flux_.size(); ++i) {
      const double drop = flux_[i] == 0 ? idle_drop : std::copysign(1.0, flux_[i]);
      u.values()[i + 1] = u.values()[i] - drop / faces;
    }
    return u;
  }

  Flow unit_flow() const override {
    Flow flow{zeros_, zeros_, zeros_};
    Matrix<double>& along = zeros_.rows() == 1 ? flow.flux_x : flow.flux_y;
    for (std::size_t i = 0; i < flux_.size(); ++i) {
      const double before = i > 0 ? flux_[i - 1] : flux_.back();
      flow.density.values()[i] = (std::abs(before) + std::abs(flux_[i])) / 2;
      along.values()[i] = (before + flux_[i]) / 2;
    }
    return flow;
  }

 private:
  bool periodic_;
  Matrix<double> zeros_;
  std::vector<double> flux_;  // through the face after each cell
};

}  // namespace

std::unique_ptr<Solver> line_solver(bool periodic) {
  return std::make_unique<LineSolver>(periodic);
}

}  // namespace ensgen::transport
