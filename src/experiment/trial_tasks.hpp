#pragma once

#include <cstddef>
#include <span>

#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Trains the tuned generator, with these values, on the shared "parameters" and "solutions"
/// outside one fold. Answered with "terms", whose mean is the loss: one for each held-out solution,
/// or just the validation loss. They are not finite if the training diverged.
Record trial_request(std::span<const double> values, std::size_t fold, Seed seed);

Handlers trial_handlers();

}  // namespace ensgen::experiment
