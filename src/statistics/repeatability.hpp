#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "statistics/moments.hpp"

namespace ensgen::statistics {

/// Whether a solver still gives what it gave at one point. One repeat decides if it agrees, or if
/// the solver's noise is stated. Otherwise more repeats measure the noise: two that are equal show
/// that there is none, and after eight Student's test decides, for all the outputs together.
class Repeatability {
 public:
  enum class Verdict : std::uint8_t { same, changed, undecided };

  struct Finding {
    Verdict verdict;
    /// The one that is furthest off.
    std::size_t output;
  };

  /// A few saved solves give each output's scale. The nodes of a field share one for their
  /// rounding. `noise` is the share of an output's size by which two solves may differ.
  Repeatability(const Matrix<double>& solves, bool is_field, std::optional<double> noise);

  /// Takes in what `allowance` gave in an earlier run.
  void allow(std::span<const double> differences);

  Finding add(std::span<const double> saved, std::span<const double> repeat);

  std::size_t repeats() const { return repeats_.count(); }

  /// The difference in each output that the measured noise explains.
  std::vector<double> allowance() const;

 private:
  double limit() const;

  std::vector<double> rounding_;
  std::vector<double> allowed_;
  bool is_stated_;
  Moments repeats_;
};

/// The rows, ending in the first of those with the most values that are neither zero nor in
/// another row too. Those are the likeliest to show a change.
std::vector<std::size_t> by_distinctness(const Matrix<double>& solves);

}  // namespace ensgen::statistics
