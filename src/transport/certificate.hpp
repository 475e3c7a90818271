#pragma once

#include "transport/patches.hpp"
#include "transport/poisson.hpp"
#include "transport/w1.hpp"

namespace ensgen::transport {

/// A potential, with its ghosts, and a flux.
struct Iterate {
  explicit Iterate(const Layout& layout) : u(layout.size()), m(layout.size()) {}

  Array<double> u;
  Triples<double> m;
};

/// One grid problem and the best bounds on it so far. They are computed here, in double precision,
/// from any potential and flux, so they hold whatever went wrong in the method that offered those.
class Certificate {
 public:
  Certificate(const Layout& layout, double tolerance);

  /// Forgets the bounds.
  void pose(const Matrix<double>& f);

  const Layout& layout() const { return layout_; }
  const Array<double>& f() const { return f_; }
  const Array<double>& weights() const { return weights_; }
  double tolerance() const { return tolerance_; }

  /// Adds the least flux that makes G* m = f. Returns Σ w |m|.
  double repair(Triples<double>& m);

  /// Repairs the iterate's flux, and keeps whichever of its halves improves a bound.
  void offer(Iterate& iterate);

  Bounds bounds() const { return bounds_; }
  bool is_met() const { return bounds_.lower >= (1 - tolerance_) * bounds_.upper; }

  /// The potential of the lower bound, scaled to be feasible, and the flux of the upper.
  const Iterate& best() const { return best_; }

 private:
  Layout layout_;
  double tolerance_;
  Array<double> weights_;
  Array<double> f_;
  Array<double> scratch_;
  Poisson<double> poisson_;
  Iterate best_;
  Bounds bounds_{};
};

/// A way to meet a certificate.
class Optimiser {
 public:
  virtual ~Optimiser() = default;

  /// Offers iterates until the certificate is met or it can do no more. `start` may be null.
  /// Returns the number of iterations.
  virtual std::size_t run(Certificate& certificate, const Iterate* start) = 0;
};

/// An interior-point method: few iterations at any tolerance, each with a factorisation.
std::unique_ptr<Optimiser> make_newton(const Layout& layout, double tolerance);

/// ADMM: many iterations, each with a fast Poisson solve. Memory is linear in the cells.
std::unique_ptr<Optimiser> make_splitting(const Layout& layout, double tolerance);

}  // namespace ensgen::transport
