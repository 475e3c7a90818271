#pragma once

#include <memory>
#include <optional>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "execution/setup.hpp"

// What a generator needs of a model in order to be made and fitted. With a basis, the solutions
// that it learns are coordinates in that. The setup and the basis must outlive all that is made.

namespace ensgen::training {

/// The answer of a training.
struct Fitted {
  /// As the generator saves it.
  Record model;
  Record history;
  /// For one sample in an estimate, from an operation count.
  std::optional<double> sample_seconds;
};

/// The generators that are made with one of these share an operator, which is made when the first
/// asks for it. They draw parameters by the design.
Conditions conditions_of(const execution::Setup& setup, std::optional<int> gpu = {},
                         sampling::Design design = sampling::Design::sobol,
                         const algebra::Subspace* basis = nullptr);

/// Named outputs may be in any units, so it learns them on one scale.
std::unique_ptr<LatentGenerator> make_unconditional(const GeneratorSpec& spec,
                                                    const Conditions& conditions);

/// Of either kind.
std::unique_ptr<Generator> make_generator(const GeneratorSpec& spec, const Conditions& conditions);

/// Adds the losses that some generators train with.
Dataset with_losses(Solves solves, const execution::Setup& setup,
                    const algebra::Subspace* basis = nullptr);

Fitted fit(Generator& generator, const Dataset& data, Seed seed, const Tick& tick);

}  // namespace ensgen::training
