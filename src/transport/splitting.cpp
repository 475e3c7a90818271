// Douglas and Rachford's splitting. One half projects onto |g| ≤ 1, patch by patch, and the other
// onto the gradients, by a Poisson solve. At the optimum z = g + m / r, for a penalty r.

#include <array>
#include <limits>

#include "transport/certificate.hpp"

namespace ensgen::transport {
namespace {

constexpr std::size_t check_interval = 10;

/// Rounding in u comes back in its slopes times the cells a side. Depending on the masses, the gap
/// between the bounds stops falling somewhere below this.
template <class T>
double rounding_gap(const Layout& layout) {
  return 20 * double{std::numeric_limits<T>::epsilon()} *
         to_real(std::max(layout.rows, layout.columns));
}

template <class T>
Triple<T> projected(Triple<T> z) {
  const T square = dot(z, z);
  return (1 / std::sqrt(square > 1 ? square : 1)) * z;
}

/// The penalty trades the excess slope of u against the excess cost of m.
double penalty_change(double from_slope, double from_cost) {
  if (from_slope < 2 * from_cost) return 0.8;
  return from_slope > 8 * from_cost ? 1.25 : 1;
}

/// The iteration on one grid.
template <class T>
class Level {
 public:
  explicit Level(const Layout& layout)
      : layout_(layout),
        g_of_(layout),
        poisson_(layout),
        weights_(patch_weights<T>(layout)),
        f_(layout.size()),
        u_(layout.size()),
        z_(layout.size()),
        y_(layout.size()) {}

  void pose(const Array<double>& f) {
    std::ranges::transform(f, f_.begin(), [](double value) { return static_cast<T>(value); });
  }

  /// The sums over each 2 × 2 cells.
  void pose_from(const Level& fine) {
    for (std::size_t j = 0; j < layout_.rows; ++j) {
      const T* const lower = &fine.f_[fine.layout_.cell(2 * j, 0)];
      const T* const upper = lower + fine.layout_.stride();
      for (std::size_t i = 0; i < layout_.columns; ++i) {
        f_[layout_.cell(j, i)] = lower[2 * i] + lower[2 * i + 1] + upper[2 * i] + upper[2 * i + 1];
      }
    }
  }

  /// From the flux of least squares. False if f is zero, as sums of cells may be.
  bool start_cold() {
    u_ = f_;
    poisson_.solve(u_);
    return vectorised([&, g_of = g_of_](auto) {
      const std::size_t n = layout_.length();
      each(n, [&](std::size_t p) { z_.set(p, g_of.gradient(u_, p, weights_[p])); });
      const T cost = sum_of(n, [&](std::size_t p) { return weights_[p] * norm(z_[p]); });
      penalty_ = 2 * cost / static_cast<T>(layout_.cells());
      each(n, [&, scale = 1 / penalty_](std::size_t p) { set(p, scale * z_[p]); });
      return cost > static_cast<T>(1e-7);
    });
  }

  void start_from(const Iterate& start, const Array<double>& weights) {
    const Differences<double> g_of(layout_);
    const std::size_t n = layout_.length();
    const double cost = sum_of(n, [&](std::size_t p) { return weights[p] * norm(start.m[p]); });
    const double penalty = 2 * cost / to_real(layout_.cells());
    penalty_ = static_cast<T>(penalty);
    each(n, [&](std::size_t p) {
      z_.set(p, g_of.gradient(start.u, p, weights[p]) + (1 / penalty) * start.m[p]);
      set(p, z_[p]);
    });
  }

  /// Bilinearly. A twist is a second difference, so it halves with the cells.
  void start_from(const Level& coarse) {
    const std::size_t stride = coarse.layout_.stride();
    for (std::size_t j = 0; j <= layout_.rows; ++j) {
      for (std::size_t i = 0; i <= layout_.columns; ++i) {
        const std::size_t p = j / 2 * stride + i / 2;
        const std::size_t above = p + j % 2 * stride;
        const Triples<T>& z = coarse.z_;
        const Triple<T> sum = (z[p] + z[p + i % 2]) + (z[above] + z[above + i % 2]);
        z_.set(j * layout_.stride() + i, Triple<T>{sum.x / 4, sum.y / 4, sum.twist / 8});
      }
    }
    vectorised([&](auto) { each(layout_.length(), [&](std::size_t p) { set(p, z_[p]); }); });
    penalty_ = coarse.penalty_ / 4;
  }

  /// Iterates until `accept()` agrees with an estimate that the tolerance is met. Once rounding
  /// may be what holds it back, it gives up after as many iterations again.
  template <class Accept>
  std::size_t iterate(double tolerance, std::size_t most, const Accept& accept) {
    for (std::size_t count = 1;; ++count) {
      vectorised([&](auto) { g_of_.combine(layout_, 1 / penalty_, f_, 1, y_, u_); });
      poisson_.solve(u_);
      T change = 1;
      if (count % check_interval == 0) {
        const auto [lower, value, upper] = vectorised([&](auto) { return estimate(); });
        if (lower >= (1 - rounding_gap<T>(layout_)) * upper) most = std::min(most, 2 * count + 20);
        const bool last = count >= most;
        if (((lower >= (1 - tolerance) * upper || last) && accept()) || last) return count;
        if (count % (2 * check_interval) == 0)
          change = static_cast<T>(penalty_change(value - lower, upper - value));
      }
      vectorised([&](auto) { change == 1 ? advance(static_cast<T>(1.9)) : rescale(change); });
    }
  }

  void copy_to(Iterate& iterate) const {
    std::ranges::copy(u_, iterate.u.begin());
    vectorised([&](auto) {
      each(layout_.length(), [&, g_of = g_of_, r = penalty_](std::size_t p) {
        iterate.m.set(p, r * (g_of.gradient(u_, p, weights_[p]) - y_[p]));
      });
    });
  }

 private:
  /// Sets z, and its reflection y in the unit ball.
  void set(std::size_t p, Triple<T> z) {
    z_.set(p, z);
    y_.set(p, 2 * projected(z) - z);
  }

  void advance(T relaxation) {
    each(layout_.length(), [&, g_of = g_of_, relaxation](std::size_t p) {
      const Triple<T> q = static_cast<T>(0.5) * (z_[p] + y_[p]);
      set(p, z_[p] + relaxation * (g_of.gradient(u_, p, weights_[p]) - q));
    });
  }

  void rescale(T change) {
    advance(1);
    each(layout_.length(), [&, shrink = 1 / change](std::size_t p) {
      const Triple<T> q = static_cast<T>(0.5) * (z_[p] + y_[p]);
      set(p, q + shrink * (z_[p] - q));
    });
    penalty_ *= change;
  }

  /// The lower bound, f·u and the upper bound, in the precision of T.
  std::array<double, 3> estimate() const {
    const std::size_t n = layout_.length();
    const auto g = [&, g_of = g_of_](std::size_t p) { return g_of.gradient(u_, p, weights_[p]); };
    const double cost = sum_of(n, [&](std::size_t p) { return weights_[p] * norm(g(p) - y_[p]); });
    const double slope = std::sqrt(max_of(n, [&](std::size_t p) { return dot(g(p), g(p)); }));
    const double value = sum_of(n, [&](std::size_t p) { return double{f_[p]} * u_[p]; });
    return {value / slope, value, cost * penalty_};
  }

  Layout layout_;
  Differences<T> g_of_;
  Poisson<T> poisson_;
  Array<T> weights_;
  Array<T> f_;
  Array<T> u_;
  Triples<T> z_;
  Triples<T> y_;
  T penalty_ = 0;
};

template <class T>
class Splitting final : public Optimiser {
 public:
  Splitting(Layout layout, double tolerance) : offered_(layout) {
    levels_.push_back(std::make_unique<Level<T>>(layout));
    // For tight tolerances, what coarse grids cannot see takes most of the time.
    while (tolerance >= 1e-3 && std::min(layout.rows, layout.columns) >= 64 &&
           layout.rows % 2 == 0 && layout.columns % 2 == 0) {
      layout = {layout.rows / 2, layout.columns / 2, layout.periodic};
      levels_.push_back(std::make_unique<Level<T>>(layout));
    }
  }

  std::size_t run(Certificate& certificate, const Iterate* start) override {
    constexpr std::size_t most_iterations = 5000;
    Level<T>& finest = *levels_.front();
    finest.pose(certificate.f());
    if (start != nullptr) {
      finest.start_from(*start, certificate.weights());
    } else if (!start_level(0, certificate.tolerance())) {
      return 0;
    }
    const std::size_t count = finest.iterate(certificate.tolerance(), most_iterations, [&] {
      finest.copy_to(offered_);
      certificate.offer(offered_);
      return certificate.is_met();
    });
    if (certificate.is_met() || count >= most_iterations || std::is_same_v<T, double>) return count;
    return count + Splitting<double>(certificate.layout(), 0).run(certificate, &offered_);
  }

 private:
  /// From the solution on the next coarser grid, if there is one.
  bool start_level(std::size_t depth, double tolerance) {
    constexpr std::size_t most_coarse_iterations = 300;
    Level<T>& level = *levels_[depth];
    if (depth + 1 == levels_.size()) return level.start_cold();
    Level<T>& coarse = *levels_[depth + 1];
    coarse.pose_from(level);
    if (!start_level(depth + 1, tolerance)) return level.start_cold();
    coarse.iterate(tolerance, most_coarse_iterations, [] { return true; });
    level.start_from(coarse);
    return true;
  }

  std::vector<std::unique_ptr<Level<T>>> levels_;  // ever coarser
  Iterate offered_;
};

}  // namespace

std::unique_ptr<Optimiser> make_splitting(const Layout& layout, double tolerance) {
  // Single precision is twice as fast. Where it stalls, double precision takes over.
  const auto side = to_real(std::max(layout.rows, layout.columns));
  if (tolerance >= 5e-7 * side) return std::make_unique<Splitting<float>>(layout, tolerance);
  return std::make_unique<Splitting<double>>(layout, tolerance);
}

}  // namespace ensgen::transport
