#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "core/record.hpp"
#include "core/tick.hpp"
#include "experiment/case.hpp"
#include "farm/work.hpp"

// Each kind of task is a pair of functions: one makes its request on the master, and one answers
// it on any rank. An answer depends on the case and the request alone.

namespace ensgen::experiment {

/// What a rank keeps from task to task.
struct Workbench {
  Case spec;
  std::unique_ptr<Problem> problem;
};

using Handler = std::function<Record(Workbench&, const Record& request, const Tick&)>;

/// By the request's "task".
using Handlers = std::map<std::string, Handler>;

/// All that a rank needs to know. Workers read no file.
Bytes briefing(const Case& spec, const std::string& petsc_options, std::size_t planned_solves);

/// Work that answers the tasks below, and those of `more`.
farm::Work make_work(const Bytes& briefing, Handlers more = {});

/// Answered with "parameters" and "solution".
Record solve_request(std::span<const double> parameters);

/// Solves at a stretch of a design's points. Answered with their saved Moments only.
Record moments_request(sampling::Design design, Seed seed, std::size_t first, std::size_t count);

// Records hold signed integers. `seed_field` starts a stream from the bits of `seed_value`, so it
// depends on the master's seed but is not equal to it.
std::int64_t seed_value(Seed seed);
Seed seed_field(const Record& request);
std::size_t count_field(const Record& request, std::string_view name);

}  // namespace ensgen::experiment
