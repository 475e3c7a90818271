#pragma once

#include <memory>

#include "algebra/subspace.hpp"
#include "core/linear_operator.hpp"

namespace ensgen::reduced {

/// The operator for solutions that are given as coordinates in a subspace, which must outlive it.
/// The last of the vectors that it projects on is a point, and the others are directions.
std::shared_ptr<LinearOperator> restricted_to(std::shared_ptr<LinearOperator> whole,
                                              const algebra::Subspace& subspace);

}  // namespace ensgen::reduced
