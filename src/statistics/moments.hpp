#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/record.hpp"

namespace ensgen::statistics {

/// The running mean and spread of a stream of vectors, by Welford's and Chan's updates. Memory
/// does not grow with the count. Equal sequences of `add` and `merge` give equal bits.
class Moments {
 public:
  explicit Moments(std::size_t size) : mean_(size), squares_(size) {}
  explicit Moments(const Record& saved);

  void add(std::span<const double> sample);
  void add_rows(const Matrix<double>& samples);
  void merge(const Moments& other);

  std::size_t count() const { return count_; }
  const std::vector<double>& mean() const { return mean_; }

  /// With the divisor n - 1; NaN for fewer than two samples.
  std::vector<double> standard_deviation() const;

  Record save() const;

 private:
  std::size_t count_ = 0;
  std::vector<double> mean_;
  std::vector<double> squares_;  // The sum of squared deviations from the mean.
};

/// Root mean square of the entries.
double rms(std::span<const double> values);

/// Root mean square of a - b.
double rms_distance(std::span<const double> a, std::span<const double> b);

}  // namespace ensgen::statistics
