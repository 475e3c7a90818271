#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sampler.hpp"
#include "execution/executor.hpp"

namespace ensgen::execution {

struct FailedSolve {
  std::string message;
  /// What the solver was given and what it wrote, by file name.
  Record files;
};

/// After failures, its solution is empty, or is at the parameters that took their place.
struct Solved {
  std::size_t id = 0;
  std::vector<double> parameters;
  std::vector<double> solution;
  std::vector<FailedSolve> failures;
};

/// The task of solving the model once. It is remembered by the model and the parameters, whichever
/// design asked for it.
struct Solve {
  static constexpr const char* kind = "solve";

  std::string model;
  std::vector<double> parameters;
  /// Tells apart solves at equal parameters, which a noisy solver answers differently.
  std::size_t replicate = 0;
  /// See Evaluation.
  std::size_t id = 0;
  /// The seed from which to draw other parameters after a failure.
  std::optional<std::uint64_t> replacements;

  /// Of the keys of all the model's solves.
  static std::string prefix(const std::string& model) { return "solve/" + model + '/'; }
  std::string key() const;
  Solved run(Context& context, const Tick& tick) const;
};

/// An error other than a SolveFailure or an InputError gets the parameters into its message.
std::vector<double> solve_at(const Setup& setup, std::span<const double> parameters,
                             const Evaluation& evaluation = {});

/// A label names a solve to the user if it fails.
Answers<Solved> add_solves(Executor& executor, std::size_t count,
                           const std::function<Solve(std::size_t)>& make,
                           const std::function<std::string(std::size_t)>& label,
                           const char* stage = solve_stage);

/// The messages of failed solves that others stand in for, by name.
using LeftOut = std::map<std::string, std::string>;

/// Of a label's failure after that many others. It can be a folder's name.
std::string failure_name(std::string label, std::size_t earlier);

/// The solves at a sampler's points, or of snapshots a shuffle of their rows. Asking for more
/// repeats none. Copies share the points, and none may outlive the executor.
class SolveSet {
 public:
  /// The name stands for the sampler in the keys of what is computed from the solves. A user's
  /// solver sees `first_id` for the first point.
  SolveSet(Executor& executor, std::string name, Seed seed, std::shared_ptr<const Sampler> sampler,
           std::size_t first_id = 1);

  /// At the points of a design, in independent replicates.
  SolveSet(Executor& executor, std::string name, Seed seed, sampling::Design design,
           std::size_t replicates = 1, std::size_t first_id = 1);

  Executor& executor() const { return *executor_; }
  const std::string& name() const { return name_; }
  Seed seed() const { return seed_; }

  /// Adds the first solves to the executor's next run.
  StepId plan(std::size_t count, const char* stage = solve_stage) const;

  /// Draws the first points, without planning their solves.
  void draw(std::size_t count) const;
  Solve task(std::size_t row) const;

  // Once they have run. Any thread may ask.
  Solves rows(std::size_t first, std::size_t count) const;
  LeftOut left_out(std::size_t count) const;

 private:
  std::string label(std::size_t row) const;

  Executor* executor_;
  std::string name_;
  Seed seed_;
  std::shared_ptr<const Sampler> sampler_;
  std::size_t first_id_;
  std::shared_ptr<Matrix<double>> points_;
};

}  // namespace ensgen::execution
