#include "sampling/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "algebra/dense.hpp"

namespace ensgen::sampling {
namespace {

double inside_unit_interval(double p) { return std::clamp(p, 0x1p-53, 1 - 0x1p-53); }

}  // namespace

void Inputs::add(std::string name, Distribution law) {
  const auto leader =
      law.samples ? std::ranges::find(laws_, law.source, &Distribution::source) : laws_.end();
  leaders_.push_back(leader - laws_.begin());
  names_.push_back(std::move(name));
  laws_.push_back(std::move(law));
}

bool Inputs::correlate(std::vector<std::size_t> parameters, const Matrix<double>& correlation) {
  correlated_ = std::move(parameters);
  factor_ = correlation;
  for (std::size_t i = 0; i < factor_.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double rest =
          factor_(i, j) - algebra::dot(factor_.row(i).first(j), factor_.row(j).first(j));
      if (i == j && rest < 1e-12) return false;
      factor_(i, j) = i == j ? std::sqrt(rest) : rest / factor_(j, j);
    }
  }
  return true;
}

bool Inputs::are_independent() const {
  return correlated_.empty() && std::set(leaders_.begin(), leaders_.end()).size() == size();
}

bool Inputs::may_recur(std::span<const double> point) const {
  for (std::size_t j = 0; j < size(); ++j) {
    const auto below = [&](double side) {
      return laws_[j].probability(std::nextafter(point[j], side));
    };
    if (below(HUGE_VAL) - below(-HUGE_VAL) < 1e-12) return false;
  }
  return true;
}

bool Inputs::have_long_tails() const {
  return std::ranges::any_of(laws_, [](const Distribution& law) {
    const auto width = [&](double p) {
      return law.standardised(law.quantile(1 - p)) - law.standardised(law.quantile(p));
    };
    return width(1e-4) - width(1e-2) > 0.5 * width(0.25);
  });
}

Matrix<double> Inputs::at(Matrix<double> points) const {
  const Distribution normal = standard_normal();
  std::vector<double> scores(correlated_.size());
  for (std::size_t i = 0; i < points.rows(); ++i) {
    const std::span<double> row = points.row(i);
    for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k] = normal.quantile(row[correlated_[k]]);
      row[correlated_[k]] = inside_unit_interval(normal.probability(
          algebra::dot(factor_.row(k).first(k + 1), std::span(scores).first(k + 1))));
    }
    for (std::size_t j = size(); j-- > 0;) {  // Leaders come last.
      const auto& samples = laws_[j].samples;
      const double p = row[leaders_[j]];
      row[j] = samples ? (*samples)[static_cast<std::size_t>(p * to_real(samples->size()))]
                       : laws_[j].quantile(p);
    }
  }
  return points;
}

Matrix<double> Inputs::standardise(Matrix<double> parameters) const {
  for (std::size_t i = 0; i < parameters.rows(); ++i) {
    for (std::size_t j = 0; j < size(); ++j)
      parameters(i, j) = laws_[j].standardised(parameters(i, j));
  }
  return parameters;
}

Matrix<double> Inputs::uniform_points(Matrix<double> parameters) const {
  const Distribution normal = standard_normal();
  std::vector<double> scores(correlated_.size());
  for (std::size_t i = 0; i < parameters.rows(); ++i) {
    const std::span<double> row = parameters.row(i);
    for (std::size_t j = 0; j < size(); ++j) row[j] = laws_[j].probability(row[j]);
    for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k] = (normal.quantile(inside_unit_interval(row[correlated_[k]])) -
                   algebra::dot(factor_.row(k).first(k), std::span(scores).first(k))) /
                  factor_(k, k);
      if (k > 0) row[correlated_[k]] = normal.probability(scores[k]);
    }
  }
  return parameters;
}

}  // namespace ensgen::sampling
