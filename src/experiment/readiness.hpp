#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "experiment/case.hpp"
#include "farm/farm.hpp"

namespace ensgen::experiment {

enum class Purpose : std::uint8_t { estimate, study, tune };

/// That of its command.
std::string name_of(Purpose purpose);

/// For the choice of solver. It is not the true number, because a run that is extended must go on
/// with the solver that it began with.
std::size_t planned_solves(Purpose purpose);

/// Refuses, before any solve is spent, all that would stop the command later.
std::unique_ptr<Problem> ready_problem(const Case& spec, Purpose purpose, const farm::Farm& farm);

}  // namespace ensgen::experiment
