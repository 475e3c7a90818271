#pragma once

#include <cstddef>
#include <memory>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"

namespace ensgen::reduced {

/// Makes the losses that a dataset offers take coordinates in a subspace, which must outlive them.
void restate_losses(Dataset& data, const algebra::Subspace& subspace);

/// A generator that has `inner` learn the leading principal components of the solutions, at most
/// `rank`, from standardised parameters.
std::unique_ptr<ConditionalGenerator> on_components(std::unique_ptr<Regressor> inner,
                                                    std::size_t rank, const Conditions& conditions);

/// Likewise, with as many components as leave out 0.3% of the spread. With a rank of 0, or
/// solutions that do not vary, `inner` learns them as they are.
std::unique_ptr<LatentGenerator> on_components(std::unique_ptr<LatentGenerator> inner,
                                               std::size_t rank);

/// A generator that has `inner` learn outputs in different units on one scale.
std::unique_ptr<LatentGenerator> column_scaled(std::unique_ptr<LatentGenerator> inner);

}  // namespace ensgen::reduced
