// On each patch, (1, -g) with g = G u and (μ, m) lie in the second-order cone, where μ is the
// transport density. This is Mehrotra's predictor and corrector with Nesterov and Todd's scaling.

#include "transport/certificate.hpp"
#include "transport/newton_matrix.hpp"

namespace ensgen::transport {
namespace {

using Vector = Triple<double>;

/// A point of the cone, or a direction in it.
struct Cone {
  double height;
  Vector base;
};

double determinant(const Cone& x) { return x.height * x.height - dot(x.base, x.base); }

/// One over the longest step along d that stays in the cone, or at most 0 if any does.
double limit(const Cone& x, const Cone& d) {
  const double b = x.height * d.height - dot(x.base, d.base);
  const double c = determinant(x);
  return (std::sqrt(std::abs(b * b - determinant(d) * c)) - b) / c;
}

class Newton final : public Optimiser {
 public:
  Newton(const Layout& layout, double tolerance)
      : layout_(layout),
        g_of_(layout),
        weights_(patch_weights<double>(layout)),
        matrix_(layout, tolerance),
        now_(layout),
        offered_(layout),
        g_(layout.size()),
        v_(layout.size()),
        dg_(layout.size()),
        dm_(layout.size()) {
    for (Array<double>* array : {&mu_, &v0_, &e_, &volume_, &du_, &dmu_}) {
      array->resize(layout.size());
    }
  }

  std::size_t run(Certificate& certificate, const Iterate* start) override {
    constexpr std::size_t most_iterations = 80;
    begin(certificate, start);
    std::size_t iterations = 0;
    for (bool moved = true; moved && !certificate.is_met();) {
      moved =
          ++iterations < most_iterations && vectorised([&](auto) { return step(certificate.f()); });
      // Near the limit of precision any step may be the last good one, so each is offered.
      const double worth_offering = std::max(certificate.tolerance(), 1e-6);
      if (!moved || vectorised([&](auto) { return gap(certificate.f()); }) <= worth_offering) {
        offered_ = now_;
        certificate.offer(offered_);
      }
    }
    return iterations;
  }

 private:
  void begin(Certificate& certificate, const Iterate* start) {
    if (start != nullptr) {
      now_ = *start;
      for (double& value : now_.u) value *= 0.9;
    } else {
      for (Array<double>* part : {&now_.u, &now_.m.x, &now_.m.y, &now_.m.twist}) {
        std::ranges::fill(*part, 0);
      }
    }
    const double mean = certificate.repair(now_.m) / to_real(layout_.cells());
    vectorised([&, room = start != nullptr ? 0.1 * mean : 0.3 * mean, g_of = g_of_](auto) {
      each(layout_.length(), [&](std::size_t p) {
        mu_[p] = norm(now_.m[p]) + room;
        g_.set(p, g_of.gradient(now_.u, p, weights_[p]));
      });
    });
  }

  /// What the certificate would find, if m needs no repair.
  double gap(const Array<double>& f) const {
    const std::size_t n = layout_.length();
    const double upper = sum_of(n, [&](std::size_t p) { return weights_[p] * norm(now_.m[p]); });
    const double slope = std::sqrt(max_of(n, [&](std::size_t p) { return dot(g_[p], g_[p]); }));
    return 1 - sum_of(n, [&](std::size_t p) { return f[p] * now_.u[p]; }) / (slope * upper);
  }

  /// Σ w (μ - g·m) after steps of these lengths.
  double complementarity(double primal, double dual) const {
    return sum_of(layout_.length(), [&, primal, dual](std::size_t p) {
      return weights_[p] *
             (mu_[p] + dual * dmu_[p] - dot(g_[p] + primal * dg_[p], now_.m[p] + dual * dm_[p]));
    });
  }

  /// Sets the scaling, and the predictor's aim, which is the cone's apex. Returns Σ w (μ - g·m).
  double scale() {
    each(layout_.length(), [&](std::size_t p) {
      const Vector g = g_[p];
      const Vector m = now_.m[p];
      const double a = std::sqrt(1 - dot(g, g));
      const double b = std::sqrt(determinant({mu_[p], m}));
      const double k = 1 / std::sqrt(2 * a * b * (a * b + mu_[p] - dot(g, m)));
      v0_[p] = k * (a * mu_[p] + b);
      v_.set(p, k * (a * m + b * g));
      e_[p] = b / a;
      volume_[p] = a * b;
      dmu_[p] = 0;
      dm_.set(p, Vector{});
    });
    return complementarity(0, 0);
  }

  /// Turns the aim in (dμ, dm) into a direction.
  void find_direction(const Array<double>& f) {
    g_of_.combine(layout_, 1, f, -1, dm_, du_);
    matrix_.solve(du_);
    each(layout_.length(), [&, g_of = g_of_](std::size_t p) {
      const Vector dg = g_of.gradient(du_, p, weights_[p]);
      const double c = 2 * dot(v_[p], dg);
      dg_.set(p, dg);
      dmu_[p] += e_[p] * c * v0_[p] - mu_[p];
      dm_.set(p, dm_[p] - now_.m[p] + e_[p] * (dg + c * v_[p]));
    });
  }

  /// For u and for (μ, m): this share of the way to the cone's edge, and at most 1.
  std::pair<double, double> step_lengths(double share) const {
    const double primal =
        max_of(layout_.length(), [&](std::size_t p) { return limit({1, g_[p]}, {0, dg_[p]}); });
    const double dual = max_of(layout_.length(), [&](std::size_t p) {
      return limit({mu_[p], now_.m[p]}, {dmu_[p], dm_[p]});
    });
    return {share / std::max(share, primal), share / std::max(share, dual)};
  }

  /// The corrector's aim: the central path at `target`, less the predictor's second-order term.
  void aim(double target) {
    each(layout_.length(), [&, target](std::size_t p) {
      const auto scaled = [v0 = v0_[p], v = v_[p], bend = 1 / (1 + v0_[p])](const Cone& x) {
        const double along = dot(v, x.base);
        return Cone{v0 * x.height + along, x.base + (x.height + along * bend) * v};
      };
      // Each scaling has a factor √e, and those are gathered into the two products with e.
      const Cone l = scaled({1, -1.0 * g_[p]});
      const Cone a = scaled({0, -1.0 * dg_[p]});
      const Cone b{l.height + a.height, l.base + a.base};
      const Cone c{target + e_[p] * (a.height * b.height + dot(a.base, b.base)),
                   e_[p] * (a.height * b.base + b.height * a.base)};
      const double x0 = (l.height * c.height - dot(l.base, c.base)) * e_[p] / volume_[p];
      const Cone r = scaled({x0, (1 / l.height) * (c.base - x0 * l.base)});
      dmu_[p] = r.height;
      dm_.set(p, r.base);
    });
  }

  /// False, with the iterate unchanged, if rounding allows no more.
  bool step(const Array<double>& f) {
    const double before = scale();
    if (!matrix_.factorise(weights_, e_, v_)) return false;
    find_direction(f);
    const auto [primal_reach, dual_reach] = step_lengths(1);
    const double ratio = complementarity(primal_reach, dual_reach) / before;
    aim(ratio * ratio * before / to_real(layout_.cells()));
    find_direction(f);
    const std::pair<double, double> lengths = step_lengths(0.99);
    if (!std::isfinite(complementarity(lengths.first, lengths.second))) return false;

    each(layout_.size(),
         [&, primal = lengths.first](std::size_t p) { now_.u[p] += primal * du_[p]; });
    each(layout_.length(), [&, dual = lengths.second, g_of = g_of_](std::size_t p) {
      g_.set(p, g_of.gradient(now_.u, p, weights_[p]));
      now_.m.set(p, now_.m[p] + dual * dm_[p]);
      mu_[p] += dual * dmu_[p];
    });
    return true;
  }

  Layout layout_;
  Differences<double> g_of_;
  Array<double> weights_;
  NewtonMatrix matrix_;
  Iterate now_;
  Iterate offered_;
  Array<double> mu_;
  Triples<double> g_;
  // The scaling: √e times the hyperbolic rotation that takes (1, 0) to (v0, v).
  Array<double> v0_;
  Triples<double> v_;
  Array<double> e_;
  Array<double> volume_;
  // The direction.
  Array<double> du_;
  Triples<double> dg_;
  Array<double> dmu_;
  Triples<double> dm_;
};

}  // namespace

std::unique_ptr<Optimiser> make_newton(const Layout& layout, double tolerance) {
  return std::make_unique<Newton>(layout, tolerance);
}

}  // namespace ensgen::transport
