#pragma once

#include <cstddef>
#include <memory>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"

namespace ensgen::reduced {

/// The same losses, between coordinates in a subspace, which must outlive them.
LossMaker in_coordinates(LossMaker make, const algebra::Subspace& subspace);

/// A generator that has `inner` learn the leading principal components of the solutions, at most
/// `rank`, from standardised parameters.
std::unique_ptr<ConditionalGenerator> on_components(std::unique_ptr<Regressor> inner,
                                                    std::size_t rank, const Conditions& conditions);

}  // namespace ensgen::reduced
