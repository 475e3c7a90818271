#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ensgen::statistics {

/// The order statistics of finite values, for when few are wanted. The values are dealt into
/// buckets in linear time, and a bucket is sorted when it is first asked for.
class OrderStatistics {
 public:
  /// There is at least one.
  void assign(std::span<const double> values);

  /// The value that has `rank` others before it.
  double operator[](std::size_t rank);

 private:
  std::vector<double> dealt_;
  std::vector<std::uint32_t> starts_;
  std::vector<bool> sorted_;
};

}  // namespace ensgen::statistics
