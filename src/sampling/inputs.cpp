#include "sampling/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "algebra/dense.hpp"

namespace ensgen::sampling {
namespace {

double inside_unit_interval(double p) { return std::clamp(p, 0x1p-53, 1 - 0x1p-53); }

/// `level` is the chance with which each test may wrong an honest column.
std::optional<std::string> doubt_about_column(std::vector<double> uniforms, double level) {
  std::ranges::sort(uniforms);
  const auto count = static_cast<double>(uniforms.size());
  // A few may have been rounded to an end.
  if (const auto outside =
          std::ranges::count_if(uniforms, [](double p) { return p * (1 - p) <= 0; });
      static_cast<double>(outside) > 2 + count / 50) {
    return std::format("is at or beyond the ends of its distribution in {} rows", outside);
  }
  if (const std::size_t values = std::set(uniforms.begin(), uniforms.end()).size();
      values < 50 && 2 * values <= uniforms.size()) {
    return std::format("takes only {} values, as in a sweep", values);
  }
  // Kolmogorov and Smirnov's distance, with Massart's bound.
  double distance = 0;
  for (double rank = 0; const double p : uniforms) {
    distance = std::max({distance, p - rank / count, (rank + 1) / count - p});
    ++rank;
  }
  if (2 * std::exp(-2 * count * distance * distance) < level) {
    return std::format("departs from its distribution by {:.0f}% of the probability",
                       100 * distance);
  }
  const double unseen = std::max(uniforms.front(), 1 - uniforms.back());
  if (2 * std::pow(1 - unseen, count) < level) {
    return std::format("never reaches the outer {:.2g}% of its distribution", 100 * unseen);
  }
  return std::nullopt;
}

/// A pair of columns whose values, or whose distances from the middle, go together.
std::optional<std::pair<std::size_t, std::size_t>> dependent_pair(const Matrix<double>& uniforms,
                                                                  double level) {
  const std::size_t size = uniforms.columns();
  Matrix<double> folded = uniforms;
  for (double& p : folded.values()) p = std::abs(2 * p - 1);
  Matrix<double> scores = beside(uniforms, folded);
  for (double& p : scores.values()) p = (p - 0.5) * std::sqrt(12);
  const Matrix<double> products = algebra::gram(algebra::transposed(scores));
  const double limit =
      -standard_normal().quantile(level / 2 / static_cast<double>(2 * size * size)) *
      std::sqrt(static_cast<double>(uniforms.rows()));
  for (std::size_t i = 0; i < 2 * size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (j + size != i && std::abs(products(i, j)) > limit) return std::pair(j % size, i % size);
    }
  }
  return std::nullopt;
}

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
      row[j] = samples
                   ? (*samples)[static_cast<std::size_t>(p * static_cast<double>(samples->size()))]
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

std::optional<std::string> doubt_about(const Matrix<double>& rows, const Inputs& inputs) {
  constexpr double level = 0.002 / 3;
  if (inputs.size() == 0) return std::nullopt;
  const Matrix<double> uniforms = inputs.uniform_points(rows);
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (const auto why =
            doubt_about_column(uniforms.column(j), level / static_cast<double>(inputs.size()))) {
      return std::format("`{}` {}", inputs.names()[j], *why);
    }
  }
  std::set<std::vector<double>> distinct;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    distinct.emplace(rows.row(i).begin(), rows.row(i).end());
  if (inputs.size() > 1 && 10 * distinct.size() < 9 * rows.rows()) {
    return std::format("only {} of the {} rows differ", distinct.size(), rows.rows());
  }
  if (const auto pair = dependent_pair(uniforms, level)) {
    return std::format("`{}` and `{}` are not related as the case says",
                       inputs.names()[pair->first], inputs.names()[pair->second]);
  }
  return std::nullopt;
}

}  // namespace ensgen::sampling
