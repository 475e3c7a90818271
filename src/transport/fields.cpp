#include "transport/fields.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "algebra/subspace.hpp"
#include "core/format.hpp"

namespace ensgen::transport {
namespace {

double total(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

double floor_of(std::span<const double> reference) {
  return std::min(0.0, std::ranges::min(reference));
}

Matrix<double> masses_of(std::span<const double> field, double floor, std::size_t side) {
  Matrix<double> masses(side, side);
  for (std::size_t node = 0; node < field.size(); ++node) {
    masses.values()[node % (side * side)] += std::max(field[node] - floor, 0.0);
  }
  return masses;
}

Distance between_masses(const Matrix<double>& a, const Matrix<double>& b, const Options& options) {
  if (a == b) return {};
  if (!std::isnormal(total(a.values())) || !std::isnormal(total(b.values()))) return {.value = NAN};
  return make_solver(a.rows(), a.columns(), options)->solve(difference(a, "a", b, "b"));
}

/// `places` are in cells, from the centre of the first.
Matrix<double> histogram(const Matrix<double>& places, std::size_t side) {
  const bool pair = places.columns() == 2;
  Matrix<double> masses(pair ? side : 1, side);
  const auto split = [&](double place) {
    const std::size_t below = std::min(static_cast<std::size_t>(place), side - 2);
    return std::pair(below, std::min(1.0, place - to_real(below)));
  };
  for (std::size_t s = 0; s < places.rows(); ++s) {
    const auto [i, right] = split(places(s, 0));
    const auto [j, up] = split(pair ? places(s, 1) : 0);
    for (std::size_t row = 0; row < places.columns(); ++row) {
      const double share = row == 0 ? 1 - up : up;
      masses(j + row, i) += share * (1 - right);
      masses(j + row, i + 1) += share * right;
    }
  }
  return masses;
}

}  // namespace

Distance between_fields(std::span<const double> field, std::span<const double> reference,
                        std::size_t side, const Options& options) {
  if (!std::isfinite(total(field))) return {.value = NAN};
  const double floor = floor_of(reference);
  return between_masses(masses_of(field, floor, side), masses_of(reference, floor, side), options);
}

Distance between_samples(const Matrix<double>& samples, const Matrix<double>& reference,
                         const Options& options) {
  if (!std::isfinite(total(samples.values()))) return {.value = NAN};
  const bool pair = samples.columns() == 2;
  const std::size_t side = pair ? 24 : 256;
  std::vector<double> lows;
  std::vector<double> units;
  double extent = 0;
  for (std::size_t k = 0; k < samples.columns(); ++k) {
    const double spread =
        std::sqrt(algebra::total_variance({reference.rows(), 1, reference.column(k)}));
    const auto ours = std::ranges::minmax(samples.column(k));
    const auto theirs = std::ranges::minmax(reference.column(k));
    lows.push_back(std::min(ours.min, theirs.min));
    units.push_back(pair && spread > 0 ? spread : 1);
    extent = std::max(extent, (std::max(ours.max, theirs.max) - lows[k]) / units[k]);
  }
  if (extent == 0) return {};

  const double cell = extent / to_real(side - 1);
  const auto binned = [&](Matrix<double> places) {
    for (std::size_t e = 0; e < places.values().size(); ++e) {
      const std::size_t k = e % places.columns();
      places.values()[e] = (places.values()[e] - lows[k]) / units[k] / cell;
    }
    return histogram(places, side);
  };
  Distance found = between_masses(binned(samples), binned(reference), options);
  found.scale(cell * to_real(side));
  return found;
}

Loss transport_loss(std::size_t side, double unit, double mass_weight, double tolerance) {
  const std::shared_ptr<Solver> solver = make_solver(side, side, {.tolerance = tolerance});
  return [=](std::span<const double> predicted, std::span<const double> target,
             std::span<double> gradient) -> double {
    const double excess = total(predicted) - total(target);
    std::ranges::fill(gradient, 0);
    if (!std::isfinite(excess)) return NAN;

    // f is the prediction, less the target scaled to the same total.
    Matrix<double> shares = masses_of(target, floor_of(target), side);
    const double mass = total(shares.values());
    Matrix<double> f(side, side);
    const std::size_t cells = f.values().size();
    for (std::size_t cell = 0; cell < cells; ++cell) {
      double& share = shares.values()[cell];
      share = mass > 0 ? share / mass : 1 / to_real(cells);
      f.values()[cell] = -excess * share;
      for (std::size_t node = cell; node < target.size(); node += cells) {
        f.values()[cell] += predicted[node] - target[node];
      }
    }
    const Distance found = solver->solve(std::move(f));
    if (!found.converged) {
      throw std::runtime_error(
          formatted("the W1 loss did not reach its tolerance of {}", tolerance));
    }

    const Matrix<double> potential = solver->potential();
    const double offset = (excess == 0 ? 0 : std::copysign(mass_weight, excess)) -
                          algebra::dot(potential.values(), shares.values());
    const double divisor = unit * to_real(target.size());
    for (std::size_t cell = 0; cell < cells; ++cell) {
      for (std::size_t node = cell; node < gradient.size(); node += cells) {
        gradient[node] = (potential.values()[cell] + offset) / divisor;
      }
    }
    return (found.value + mass_weight * std::abs(excess)) / divisor;
  };
}

}  // namespace ensgen::transport
