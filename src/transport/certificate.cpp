#include "transport/certificate.hpp"

#include <limits>

namespace ensgen::transport {
namespace {

/// Rounding may have parted the twins on a periodic grid.
void reunite(const Layout& layout, Array<double>& component) {
  const std::size_t stride = layout.stride();
  for (std::size_t j = 0; j < layout.rows; ++j) {
    component[j * stride + layout.columns] = component[j * stride];
  }
  std::copy_n(component.begin(), stride, &component[layout.rows * stride]);
}

}  // namespace

Certificate::Certificate(const Layout& layout, double tolerance)
    : layout_(layout),
      tolerance_(tolerance),
      weights_(patch_weights<double>(layout)),
      f_(layout.size()),
      scratch_(layout.size()),
      poisson_(layout),
      best_(layout) {}

void Certificate::pose(const Matrix<double>& f) {
  layout_.spread(f, f_);
  bounds_ = {0, std::numeric_limits<double>::infinity()};
  std::ranges::fill(best_.u, 0);
}

double Certificate::repair(Triples<double>& m) {
  if (layout_.periodic) {
    for (Array<double>* component : {&m.x, &m.y, &m.twist}) reunite(layout_, *component);
  }
  const Differences<double> g(layout_);
  vectorised([&](auto) { g.combine(layout_, 1, f_, -1, m, scratch_); });
  poisson_.solve(scratch_);
  return vectorised([&, g](auto) {
    each(layout_.length(),
         [&](std::size_t p) { m.set(p, m[p] + g.gradient(scratch_, p, weights_[p])); });
    return sum_of(layout_.length(), [&](std::size_t p) { return weights_[p] * norm(m[p]); });
  });
}

void Certificate::offer(Iterate& iterate) {
  if (const double upper = repair(iterate.m); upper < bounds_.upper) {
    bounds_.upper = upper;
    best_.m = iterate.m;
  }
  const Array<double>& u = iterate.u;
  vectorised([&, g = Differences<double>(layout_)](auto) {
    const double slope = std::sqrt(max_of(layout_.length(), [&](std::size_t p) {
      const Triple<double> gradient = g.gradient(u, p, weights_[p]);
      return dot(gradient, gradient);
    }));
    const double lower = sum_of(u.size(), [&](std::size_t p) { return f_[p] * u[p]; }) / slope;
    if (lower > bounds_.lower && std::isfinite(lower)) {
      bounds_.lower = lower;
      each(u.size(), [&, scale = 1 / slope](std::size_t p) { best_.u[p] = scale * u[p]; });
    }
  });
  bounds_.lower = std::min(bounds_.lower, bounds_.upper);  // They may cross by rounding.
}

}  // namespace ensgen::transport
