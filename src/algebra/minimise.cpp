#include "algebra/minimise.hpp"

#include <cmath>
#include <deque>
#include <ranges>
#include <utility>

#include "algebra/dense.hpp"

namespace ensgen::algebra {
namespace {

using Vector = std::vector<double>;

Vector plus(Vector x, double factor, const Vector& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
  return x;
}

/// A step, and the change of the gradient along it.
struct Secant {
  Vector step;
  Vector change;
  double curvature = dot(step, change);
  double share = 0;
};

/// The gradient times the inverse Hessian that the secants imply.
Vector preconditioned(Vector x, std::deque<Secant>& secants) {
  double scale = 1 / std::sqrt(dot(x, x));
  for (Secant& secant : std::views::reverse(secants)) {
    secant.share = dot(secant.step, x) / secant.curvature;
    x = plus(std::move(x), -secant.share, secant.change);
  }
  if (!secants.empty()) {
    scale = secants.back().curvature / dot(secants.back().change, secants.back().change);
  }
  for (double& value : x) value *= scale;
  for (const Secant& secant : secants) {
    const double factor = secant.share - dot(secant.change, x) / secant.curvature;
    x = plus(std::move(x), factor, secant.step);
  }
  return x;
}

}  // namespace

std::vector<double> minimise(const Objective& objective, std::vector<double>& point,
                             std::size_t steps, const Tick& tick) {
  constexpr std::size_t memory = 20;
  constexpr double shortest = 1e-6;
  Vector gradient(point.size());
  Vector values{objective(point, gradient)};
  std::deque<Secant> secants;
  Vector uphill = preconditioned(gradient, secants);
  for (double length = 1; values.size() <= steps && length > shortest;) {
    tick(to_real(values.size() - 1) / to_real(steps));
    if (!std::isfinite(dot(uphill, uphill))) break;  // The gradient is zero or undefined.
    Vector next = plus(point, -length, uphill);
    Vector next_gradient(point.size());
    const double value = objective(next, next_gradient);
    const bool gains = value < values.back() - 1e-4 * length * dot(gradient, uphill);
    if (!gains || !std::isfinite(value)) {
      length /= 3;
      continue;
    }
    Secant secant{plus(next, -1, point), plus(next_gradient, -1, gradient)};
    if (secant.curvature > 0) secants.push_back(std::move(secant));
    if (secants.size() > memory) secants.pop_front();
    point = std::move(next);
    gradient = std::move(next_gradient);
    values.push_back(value);
    uphill = preconditioned(gradient, secants);
    length = 1;
  }
  return values;
}

}  // namespace ensgen::algebra
