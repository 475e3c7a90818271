#include "statistics/moments.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/error.hpp"

namespace ensgen::statistics {
namespace {

void require_equal(std::size_t a, std::size_t b) {
  if (a != b) throw std::length_error("vectors of different lengths");
}

}  // namespace

Moments::Moments(const Record& saved)
    : count_(narrow<std::size_t>(field<std::int64_t>(saved, "count"))),
      mean_(field<std::vector<double>>(saved, "mean")),
      squares_(field<std::vector<double>>(saved, "squares")) {}

Record Moments::save() const {
  return {{"count", narrow<std::int64_t>(count_)}, {"mean", mean_}, {"squares", squares_}};
}

void Moments::add(std::span<const double> sample) {
  require_equal(sample.size(), mean_.size());
  const double weight = 1 / to_real(++count_);
  for (std::size_t i = 0; i < mean_.size(); ++i) {
    const double step = sample[i] - mean_[i];
    mean_[i] += weight * step;
    squares_[i] += (1 - weight) * step * step;
  }
}

void Moments::add_rows(const Matrix<double>& samples) {
  for (std::size_t i = 0; i < samples.rows(); ++i) add(samples.row(i));
}

void Moments::merge(const Moments& other) {
  require_equal(other.mean_.size(), mean_.size());
  if (other.count_ == 0) return;
  const auto before = to_real(count_);
  count_ += other.count_;
  const double weight = to_real(other.count_) / to_real(count_);
  for (std::size_t i = 0; i < mean_.size(); ++i) {
    const double step = other.mean_[i] - mean_[i];
    mean_[i] += weight * step;
    squares_[i] += other.squares_[i] + before * weight * step * step;
  }
}

std::vector<double> Moments::standard_deviation() const {
  const double divisor =
      count_ < 2 ? std::numeric_limits<double>::quiet_NaN() : to_real(count_ - 1);
  std::vector<double> deviation = squares_;
  for (double& value : deviation) value = std::sqrt(value / divisor);
  return deviation;
}

double rms(std::span<const double> values) {
  return rms_distance(values, std::vector<double>(values.size()));
}

double rms_distance(std::span<const double> a, std::span<const double> b) {
  require_equal(a.size(), b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum / to_real(a.size()));
}

}  // namespace ensgen::statistics
