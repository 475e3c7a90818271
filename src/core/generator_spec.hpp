#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/generator.hpp"
#include "core/settings.hpp"

namespace ensgen {

/// A key of a generator's table that `ensgen tune` can vary.
struct Hyperparameter {
  std::string key;
  /// As it is set now. A list has a value for each entry.
  std::vector<double> values;
  bool is_list = false;
  // The range that is searched by default.
  double min = 0;
  double max = 1;
  bool logarithmic = false;
  bool integer = false;
  RealRange allowed;
};

/// A kind of generator with its options: how to make one, and what it needs and offers. The
/// algorithms know generators only by this, never by name.
struct GeneratorSpec {
  // It has one of these two. A conditional one is a surrogate, and can serve an estimate.
  std::function<std::unique_ptr<ConditionalGenerator>(const Conditions&)> conditional;
  std::function<std::unique_ptr<LatentGenerator>(const Conditions&)> unconditional;

  /// `auto` tries those above 0, the highest first, if the model has what they need.
  int priority = 0;
  /// Whether `auto` tries it only where solves are costly.
  bool only_for_costly_models = false;
  /// Whether it predicts by solving the model's equation, and so holds far from its solves too.
  bool solves_the_equation = false;
  bool trains_on_gpu = false;

  // What it needs of the model, each with the key of its table that asks for it, or "".
  std::optional<std::string> needs_equation;
  std::optional<std::string> needs_grid;

  /// Set for one that learns the outputs unscaled. Throws InputError if it cannot span this range.
  std::function<void(double lowest, double highest)> require_range;

  std::vector<Hyperparameter> hyperparameters;
  /// The same with other values, one for each key. A list's key comes once for each entry.
  std::function<GeneratorSpec(std::span<const std::string> keys, std::span<const double> values)>
      tuned;

  /// Stands for its options in the keys of stored fits.
  std::uint64_t digest = 0;
};

using Generators = std::map<std::string, GeneratorSpec>;

/// What a generator's defaults may depend on, beyond its own table.
struct Accuracy {
  /// That of the estimate.
  std::optional<double> tolerance;
};

}  // namespace ensgen
