#pragma once

#include <cstddef>
#include <string>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Answered with the groups "model", as the generator saves it, and "history".
Record fit_request(const std::string& generator, Dataset data, Seed seed);

Dataset dataset_in(const Record& request);

/// Adds the losses that some generators train with. With a frame, the solutions are coordinates in
/// that. The bench and the frame must outlive the losses.
Dataset with_losses(Dataset data, const Workbench& bench, const algebra::Subspace* frame = nullptr);

/// The answer to such a request.
Record fitted(Generator& generator, const Dataset& data, Seed seed, const Tick& tick);

/// Draws `repetitions` ensembles of `count` samples from a saved model, a block at a time.
/// Answered with "mean" and "std", a row for each ensemble, and any "quantities" of the study.
Record generate_request(const std::string& generator, Record model, Seed seed, std::size_t count,
                        std::size_t repetitions);

Handlers generator_handlers();

}  // namespace ensgen::experiment
