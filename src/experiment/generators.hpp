#pragma once

#include <memory>
#include <string>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "experiment/case.hpp"

namespace ensgen::experiment {

std::unique_ptr<Generator> generator_named(const Case& spec, const std::string& name);

std::unique_ptr<ConditionalGenerator> conditional_named(const Case& spec, const std::string& name,
                                                        const Conditions& conditions);

/// For generators whose solutions are coordinates in a frame. They share one operator, which is
/// made when the first asks for it. All three arguments must outlive them.
Conditions conditions_in(const algebra::Subspace& frame, const Case& spec, const Problem& problem);

}  // namespace ensgen::experiment
