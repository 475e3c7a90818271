#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace ensgen {

/// How poor a predicted solution is. It sets the gradient with respect to the prediction.
using Loss = std::function<double(std::span<const double> predicted, std::span<const double> target,
                                  std::span<double> gradient)>;

/// What a loss's target is: the true solution, or numbers that only the loss understands.
enum class Target : std::uint8_t { solution, label };

/// The loss for solutions that go through an affine map first. `lift` maps the rows of a matrix,
/// and `pull(outer, inner)` takes a gradient back.
template <class Lift, class Pull>
Loss behind_map(const Loss& loss, Target kind, const Lift& lift, const Pull& pull) {
  return [=](std::span<const double> predicted, std::span<const double> target,
             std::span<double> gradient) {
    Matrix<double> rows(kind == Target::solution ? 2 : 1, predicted.size());
    rows.set_row(0, predicted);
    if (kind == Target::solution) rows.set_row(1, target);
    const Matrix<double> lifted = lift(rows);
    std::vector<double> outer(lifted.columns());
    const double value =
        loss(lifted.row(0), kind == Target::solution ? lifted.row(1) : target, outer);
    pull(outer, gradient);
    return value;
  };
}

}  // namespace ensgen
