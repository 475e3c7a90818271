#include "tuning/search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "reduced/posterior.hpp"
#include "sampling/design.hpp"

namespace ensgen::tuning {
namespace {

/// The ends of the interval that a range spreads evenly over. Each integer gets a whole step.
std::pair<double, double> ends_of(const Range& range) {
  const double margin = range.integer ? 0.5 : 0;
  const auto scaled = [&](double x) { return range.logarithmic ? std::log(x) : x; };
  return {scaled(range.min - margin), scaled(range.max + margin)};
}

/// With variance 1 on the cube, as the kernel expects.
Matrix<double> standardised(Matrix<double> points) {
  for (double& unit : points.values()) unit = (unit - 0.5) * std::sqrt(12);
  return points;
}

/// The Gaussian process of the losses, and how much a point is expected to improve on the best.
class Surrogate {
 public:
  Surrogate(const Matrix<double>& points, std::vector<double> losses, Seed seed) {
    double worst = -std::numeric_limits<double>::max();
    for (const double loss : losses) worst = std::isfinite(loss) ? std::max(worst, loss) : worst;
    for (double& loss : losses) loss = std::isfinite(loss) ? loss : worst;
    data_ = {standardised(points), Matrix<double>(points.rows(), 1, std::move(losses))};
    centre(data_.solutions);
    posterior_.tune(data_, 0, 60, seed, [](double) {});
    update();
  }

  /// Takes the mean there as if it had been seen, which steers the next point of a batch elsewhere.
  void believe(const Matrix<double>& point) {
    data_.solutions.append_rows(posterior_.mean(standardised(point)));
    data_.parameters.append_rows(standardised(point));
    update();
  }

  std::vector<double> improvements(const Matrix<double>& points) const {
    const Matrix<double> means = posterior_.mean(standardised(points));
    std::vector<double> gains = posterior_.variance(standardised(points));
    for (std::size_t i = 0; i < gains.size(); ++i) {
      const double deviation = std::sqrt(gains[i]);
      const double z = (best_ - means(i, 0)) / deviation;
      const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
      const double gain = deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
      gains[i] = std::isfinite(gain) ? gain : 0;
    }
    return gains;
  }

 private:
  void update() {
    posterior_.condition(data_);
    best_ = std::ranges::min(posterior_.mean(data_.parameters).values());
  }

  Dataset data_;
  reduced::Posterior posterior_;
  double best_ = 0;
};

/// The best of a Sobol set and of clouds around the points tried, and then of ever smaller clouds
/// around that.
Matrix<double> most_promising(const Surrogate& surrogate, const std::vector<Range>& ranges,
                              const Matrix<double>& tried, Seed seed) {
  const std::size_t dimension = ranges.size();
  const auto cloud = [&](const Matrix<double>& centres, double radius, Seed stream) {
    Matrix<double> points = sampling::standard_normals(512, dimension, stream);
    for (std::size_t i = 0; i < points.rows(); ++i) {
      for (std::size_t j = 0; j < dimension; ++j) {
        points(i, j) = std::clamp(centres(i % centres.rows(), j) + radius * points(i, j), 0.0, 1.0);
      }
    }
    return points;
  };
  Matrix<double> candidates =
      sampling::unit_points(sampling::Design::sobol, seed, dimension, 0, 1024);
  candidates.append_rows(cloud(tried, 0.05, seed.child("tried")));
  Matrix<double> best(1, dimension);
  for (unsigned round = 0; round < 7; ++round) {
    for (std::size_t e = 0; e < candidates.values().size(); ++e) {
      const Range& range = ranges[e % dimension];
      if (range.integer) candidates.values()[e] = range.unit(range.value(candidates.values()[e]));
    }
    const std::vector<double> gains = surrogate.improvements(candidates);
    best.set_row(0, candidates.row(std::ranges::max_element(gains) - gains.begin()));
    candidates = best;
    candidates.append_rows(cloud(best, 0.1 * std::pow(0.45, round), seed.child(round)));
  }
  return best;
}

}  // namespace

double Range::value(double unit) const {
  const auto [low, high] = ends_of(*this);
  const double x = logarithmic ? std::exp(std::lerp(low, high, unit)) : std::lerp(low, high, unit);
  return std::clamp(integer ? std::round(x) : x, min, max);
}

double Range::unit(double value) const {
  const auto [low, high] = ends_of(*this);
  return high > low ? ((logarithmic ? std::log(value) : value) - low) / (high - low) : 0.5;
}

Search::Search(Method method, std::vector<Range> ranges, std::size_t trials, Seed seed)
    : method_(method),
      ranges_(std::move(ranges)),
      trials_(trials),
      seed_(seed),
      levels_(ranges_.size(), 1),
      tried_(0, ranges_.size()) {
  if (method != Method::grid) return;
  std::size_t points = 1;
  for (std::size_t before = 0; std::exchange(before, points) < points;) {
    for (std::size_t j = 0; j < levels_.size(); ++j) {
      const auto [min, max, logarithmic, integer] = ranges_[j];
      const bool has_more = integer ? to_real(levels_[j]) <= max - min : min < max;
      const std::size_t larger = points / levels_[j] * (levels_[j] + 1);
      if (!has_more || larger > trials) continue;
      points = larger;
      ++levels_[j];
    }
  }
  trials_ = points;
}

Matrix<double> Search::ask(std::size_t most) {
  const std::size_t count = std::min(most, trials_ - asked_);
  const std::size_t first_looks = std::max<std::size_t>(8, 2 * ranges_.size());
  Matrix<double> points;
  if (method_ == Method::grid) {
    points = grid_points(count);
  } else if (method_ == Method::bayesian && losses_.size() >= first_looks && count > 0) {
    points = promising_points(count);
  } else {
    const auto design =
        method_ == Method::random ? sampling::Design::random : sampling::Design::sobol;
    points = sampling::unit_points(design, seed_, ranges_.size(), asked_, count);
  }
  asked_ += count;
  for (std::size_t e = 0; e < points.values().size(); ++e) {
    points.values()[e] = ranges_[e % ranges_.size()].value(points.values()[e]);
  }
  return points;
}

void Search::tell(std::span<const double> point, double loss) {
  Matrix<double> unit(1, ranges_.size());
  for (std::size_t j = 0; j < ranges_.size(); ++j) unit(0, j) = ranges_[j].unit(point[j]);
  tried_.append_rows(unit);
  losses_.push_back(loss);
}

/// The centres of equal cells.
Matrix<double> Search::grid_points(std::size_t count) const {
  Matrix<double> points(count, ranges_.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0, rest = asked_ + i; j < levels_.size(); rest /= levels_[j++]) {
      points(i, j) = (to_real(rest % levels_[j]) + 0.5) / to_real(levels_[j]);
    }
  }
  return points;
}

Matrix<double> Search::promising_points(std::size_t count) const {
  Surrogate surrogate(tried_, losses_, seed_);
  Matrix<double> points(0, ranges_.size());
  while (points.rows() < count) {
    const Matrix<double> point = most_promising(surrogate, ranges_, tried_,
                                                seed_.child("next").child(asked_ + points.rows()));
    surrogate.believe(point);
    points.append_rows(point);
  }
  return points;
}

}  // namespace ensgen::tuning
