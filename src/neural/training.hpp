#pragma once

#include "core/record.hpp"
#include "core/tick.hpp"
#include "neural/model.hpp"

namespace ensgen::neural {

/// Trains on the rows of `data`, reshuffled each epoch, with the last rows held out. Returns each
/// loss by epoch, as "training/NAME" and "validation/NAME". It waits for the device once an epoch.
/// If a loss is not finite it stops, and makes the weights NaN so that no sample hides it.
///
/// It offers its state at each step, and ends on the same bits if it is resumed from one.
Record train(Model& model, const Tensor& data, const TrainingOptions& options, Seed seed,
             const Tick& tick);

/// The learning rate as an optimiser on that device takes it.
Tensor rate_on(at::Device device, double rate);

}  // namespace ensgen::neural
