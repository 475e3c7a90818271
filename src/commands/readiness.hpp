#pragma once

#include <cstdint>
#include <string>

#include "case/case.hpp"
#include "farm/farm.hpp"

namespace ensgen::commands {

enum class Purpose : std::uint8_t { estimate, study, tune };

/// That of its command.
std::string name_of(Purpose purpose);

/// For the choice of solver. It is not the true number, because a run that is extended must go on
/// with the solver that it began with.
std::size_t planned_solves(Purpose purpose);

/// The names of the generators that the case asks that command for.
std::vector<std::string> generators_for(const cases::Case& spec, Purpose purpose);

/// Refuses, before any solve is spent, all that would stop the command later.
execution::Setup ready_setup(const cases::Case& spec, Purpose purpose, const farm::Farm& farm);

}  // namespace ensgen::commands
