#pragma once

#include <cstddef>
#include <string>

#include "algebra/subspace.hpp"
#include "core/generator.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Answered with the groups "model", as the generator saves it, and "history".
Record fit_request(const std::string& generator, Dataset data, Seed seed);

/// The answer to such a request. With a frame, its solutions are coordinates in that.
Record fit_as_requested(Generator& generator, const Workbench& bench, const Record& request,
                        const Tick& tick, const algebra::Subspace* frame = nullptr);

/// Draws `repetitions` ensembles of `count` samples from a saved model, a block at a time.
/// Answered with "mean" and "std", a row for each ensemble, and any "quantities" of the study.
Record generate_request(const std::string& generator, Record model, Seed seed, std::size_t count,
                        std::size_t repetitions);

Handlers generator_handlers();

}  // namespace ensgen::experiment
