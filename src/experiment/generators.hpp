#pragma once

#include <memory>
#include <string>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "experiment/case.hpp"

namespace ensgen::experiment {

// A network trains on the GPU if one is given.

std::unique_ptr<LatentGenerator> generator_named(const Case& spec, const std::string& name,
                                                 const Problem& problem,
                                                 std::optional<int> gpu = {});

std::unique_ptr<ConditionalGenerator> conditional_named(const Case& spec, const std::string& name,
                                                        const Conditions& conditions,
                                                        std::optional<int> gpu = {});

/// For generators whose solutions are coordinates in a frame, unless that is null. They share one
/// operator, which is made when the first asks for it. All three arguments must outlive them.
Conditions conditions_in(const algebra::Subspace* frame, const Case& spec, const Problem& problem);

}  // namespace ensgen::experiment
