#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/generator.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

std::unique_ptr<Generator> generator_named(const Case& spec, const std::string& name);

/// Answered with the groups "model", as the generator saves it, and "history".
Record fit_request(const std::string& generator, Dataset data, Seed seed);

/// Draws `repetitions` ensembles of `count` samples from a saved model, a block at a time.
/// Answered with "mean" and "std", a row for each ensemble.
Record generate_request(const std::string& generator, Record model, Seed seed, std::size_t count,
                        std::size_t repetitions);

/// Work for every kind of task, these two included.
farm::Work make_work_with_generators(const Bytes& briefing);

}  // namespace ensgen::experiment
