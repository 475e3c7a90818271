#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "core/linear_operator.hpp"
#include "core/matrix.hpp"
#include "core/record.hpp"
#include "core/seed.hpp"
#include "core/tick.hpp"

namespace ensgen {

/// How far a predicted solution lies from its target. It sets the gradient with respect to the
/// first.
using Loss = std::function<double(std::span<const double> predicted, std::span<const double> target,
                                  std::span<double> gradient)>;

using LossMaker = std::function<Loss(double mass_weight, double tolerance)>;

/// Row i of `solutions` belongs to row i of `parameters`.
struct Dataset {
  Matrix<double> parameters;
  Matrix<double> solutions;
  /// Makes the Wasserstein-1 loss between these solutions, for a generator that trains with it.
  LossMaker transport_loss;
};

/// Something that is fitted to a dataset, or loaded, before it is used.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Rough figures from operation counts, never from a clock. They order tasks, predict the time
  /// left and weigh one generator against another. That for sampling is better after the fit.
  virtual double fit_seconds(std::size_t samples, std::size_t outputs) const = 0;
  virtual double sample_seconds(std::size_t samples, std::size_t outputs) const = 0;

  /// Returns the history of the fit, such as a series for each loss and each of its components.
  virtual Record fit(const Dataset& data, Seed seed, const Tick& tick) = 0;

  virtual Record save() const = 0;

  /// Takes what one with the same options saved.
  virtual void load(const Record& saved) = 0;
};

/// A model of the distribution of solutions.
class Generator : public Learner {
 public:
  virtual Matrix<double> sample(std::size_t count, Seed seed) = 0;
};

/// What a conditional generator may know of the problem, beyond its dataset.
struct Conditions {
  /// Of the problem. A dataset may have fewer, as coordinates in an orthonormal basis.
  std::size_t outputs = 0;
  /// Rows of parameters from their distribution.
  std::function<Matrix<double>(std::size_t count, Seed seed)> draw;
  /// Maps each parameter to one with mean 0 and variance 1.
  std::function<Matrix<double>(Matrix<double> parameters)> standardise;
  /// Takes the number of terms to aim at.
  std::function<std::shared_ptr<LinearOperator>(std::size_t terms)> linear_operator;
};

/// A generator that draws parameters and predicts their solutions.
class ConditionalGenerator : public Generator {
 public:
  explicit ConditionalGenerator(const Conditions& conditions) : draw_(conditions.draw) {}

  /// A row for each row of parameters, and a function of that row alone.
  virtual Matrix<double> predict(const Matrix<double>& parameters) = 0;

  Matrix<double> sample(std::size_t count, Seed seed) final { return predict(draw_(count, seed)); }

 private:
  decltype(Conditions::draw) draw_;
};

/// A map from standardised parameters to a few numbers: the core of a conditional generator.
class Regressor : public Learner {
 public:
  virtual Matrix<double> predict(const Matrix<double>& parameters) = 0;
};

}  // namespace ensgen
