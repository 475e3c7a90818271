#pragma once

#include <cstdint>
#include <string>

#include "case/case.hpp"
#include "store/journal.hpp"

namespace ensgen::resume {

inline constexpr const char* identity_key = "identity";
/// Of the entries that ModelCheck keeps.
inline constexpr std::string_view check_prefix = "check/";

/// What a run's folder belongs to.
struct Identity {
  std::string command;
  /// See Case::definition.
  std::string definition;
  /// The digest of what the case's files held.
  std::uint64_t files;
  /// Those that may change a solution.
  std::string petsc_options;
};

Identity identity_of(const cases::Case& spec, std::string command,
                     const std::string& petsc_options);

/// Stands for the model in the keys of a journal that has no Identity. The seed plays no part.
Seed model_digest(const cases::Case& spec, const std::string& petsc_options);

/// Throws InputError unless the stored work is of this command, problem, seed and solver.
void require_same(const Identity& stored, const Identity& now, const cases::Case& spec,
                  const std::filesystem::path& folder);

/// Throws InputError if the journal has lost it.
Record stored_identity(const store::Journal& journal);

/// Makes a journal without work this run's, and requires any other to be so already.
void claim(store::Journal& journal, const Identity& now, const cases::Case& spec);

/// Whether it has the answer of any task.
bool has_work(const store::Journal& journal);

}  // namespace ensgen::resume
