#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "core/linear_operator.hpp"
#include "core/loss.hpp"
#include "core/matrix.hpp"
#include "core/record.hpp"
#include "core/seed.hpp"
#include "core/tick.hpp"

namespace ensgen {

/// Parameter points without solves, for a PDE-residual penalty. `residual` takes a predicted
/// solution, and that point's row of `parameters` as its target.
struct Unsolved {
  Matrix<double> parameters;
  Loss residual;
};

/// Row i of `solutions` belongs to row i of `parameters`.
struct Dataset {
  Matrix<double> parameters;
  Matrix<double> solutions;
  /// Makes the Wasserstein-1 loss between these solutions, for a generator that trains with it.
  std::function<Loss(double mass_weight, double tolerance)> transport_loss;
  /// Likewise, for a generator that penalises its PDE residual.
  std::function<Unsolved(Seed)> unsolved;
};

/// Something that is fitted to a dataset, or loaded, before it is used.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Rough times from operation counts, never from a clock, so that they are reproducible. They
  /// order tasks, predict the time left and compare generators. The time for sampling is more
  /// accurate after the fit.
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

/// A generator that decodes latent points, whose prior is N(0, I).
class LatentGenerator : public Generator {
 public:
  virtual std::size_t latent_size() const = 0;
  virtual Matrix<double> decode(const Matrix<double>& latent) = 0;

  /// The centre of each solution's code. Empty if it has no encoder.
  virtual std::optional<Matrix<double>> encode(const Matrix<double>& solutions) = 0;
};

/// What a generator may know of the problem, beyond its dataset.
struct Conditions {
  /// Of the problem. A dataset may have fewer, as coordinates in an orthonormal basis.
  std::size_t outputs = 0;
  /// Rows of parameters from their distribution.
  std::function<Matrix<double>(std::size_t count, Seed seed)> draw;
  /// Maps each parameter to one with mean 0 and variance 1.
  std::function<Matrix<double>(Matrix<double> parameters)> standardise;
  /// Takes the number of terms to aim at.
  std::function<std::shared_ptr<LinearOperator>(std::size_t terms)> linear_operator;
  /// See Model.
  std::size_t grid_side = 0;
  bool has_mixed_units = false;
  /// The CUDA device that a generator may train on.
  std::optional<int> gpu;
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
