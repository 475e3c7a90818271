#pragma once

#include <cstddef>

#include "core/matrix.hpp"
#include "core/record.hpp"
#include "core/seed.hpp"
#include "core/tick.hpp"

namespace ensgen {

/// Row i of `solutions` belongs to row i of `parameters`.
struct Dataset {
  Matrix<double> parameters;
  Matrix<double> solutions;
};

/// A model of the distribution of solutions. Fit it or load it, then draw from it.
class Generator {
 public:
  virtual ~Generator() = default;

  /// Rough figures, from sizes alone, that order tasks and predict the time left.
  virtual double fit_seconds(std::size_t samples, std::size_t outputs) const = 0;
  virtual double sample_seconds(std::size_t samples, std::size_t outputs) const = 0;

  /// Returns the history of the fit: a series for each loss and each of its components.
  virtual Record fit(const Dataset& data, Seed seed, const Tick& tick) = 0;

  virtual Matrix<double> sample(std::size_t count, Seed seed) = 0;

  virtual Record save() const = 0;

  /// Takes what a generator with the same options saved.
  virtual void load(const Record& saved) = 0;
};

}  // namespace ensgen
