#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "tuning/search.hpp"

// Two of Dixon and Szegő's test functions, less their published minima.

namespace ensgen::tuning {

struct Function {
  std::vector<Range> ranges;
  std::function<double(std::span<const double>)> regret;
};

inline Function branin() {
  return {{{-5, 10}, {0, 15}}, [](std::span<const double> x) {
            using std::numbers::pi;
            return std::pow(x[1] - 5.1 / (4 * pi * pi) * x[0] * x[0] + 5 / pi * x[0] - 6, 2) +
                   10 * (1 - 1 / (8 * pi)) * std::cos(x[0]) + 10 - 5 / (4 * pi);
          }};
}

inline Function hartmann() {
  return {std::vector<Range>(6), [](std::span<const double> x) {
            constexpr std::array depths{1.0, 1.2, 3.0, 3.2};
            const Matrix<double> steepness(
                4, 6, {10, 3,   17,  3.5, 1.7, 8, 0.05, 10, 17,   0.1, 8,   14,
                       3,  3.5, 1.7, 10,  17,  8, 17,   8,  0.05, 10,  0.1, 14});
            const Matrix<double> centres(
                4, 6, {1312, 1696, 5569, 124,  8283, 5886, 2329, 4135, 8307, 3736, 1004, 9991,
                       2348, 1451, 3522, 2883, 3047, 6650, 4047, 8828, 8732, 5743, 1091, 381});
            double value = 3.32237;
            for (std::size_t i = 0; i < depths.size(); ++i) {
              double sum = 0;
              for (std::size_t j = 0; j < 6; ++j)
                sum += steepness(i, j) * std::pow(x[j] - centres(i, j) / 1e4, 2);
              value -= depths[i] * std::exp(-sum);
            }
            return value;
          }};
}

/// The least value found, with trials four at a time as `ensgen tune` has them by default.
inline double regret_of(const Function& function, Method method, std::size_t trials, Seed seed) {
  Search search(method, function.ranges, trials, seed);
  double least = INFINITY;
  for (Matrix<double> points; (points = search.ask(4)).rows() > 0;) {
    for (std::size_t i = 0; i < points.rows(); ++i) {
      const double value = function.regret(points.row(i));
      search.tell(points.row(i), value);
      least = std::min(least, value);
    }
  }
  return least;
}

}  // namespace ensgen::tuning
