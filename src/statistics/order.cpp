#include "statistics/order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ranges.hpp"

namespace ensgen::statistics {

void OrderStatistics::assign(std::span<const double> values) {
  const std::size_t buckets = values.size() / 16 + 1;
  double low = values.front();
  double high = low;
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const double ratio = to_real(buckets - 1) / (high - low);
  const double scale = std::isfinite(ratio) ? ratio : 0;
  const auto bucket = [=](double value) { return static_cast<int>((value - low) * scale); };

  starts_.assign(buckets + 1, 0);
  for (const double value : values) ++starts_[bucket(value)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  dealt_.resize(values.size());
  for (const double value : values) dealt_[--starts_[bucket(value)]] = value;
  sorted_.assign(buckets, false);
}

double OrderStatistics::operator[](std::size_t rank) {
  const std::size_t bucket = std::ranges::upper_bound(starts_, rank) - starts_.begin() - 1;
  if (!sorted_[bucket]) {
    std::sort(dealt_.begin() + starts_[bucket], dealt_.begin() + starts_[bucket + 1]);
    sorted_[bucket] = true;
  }
  return dealt_[rank];
}

}  // namespace ensgen::statistics
