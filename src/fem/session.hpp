#pragma once

#include <string>

namespace ensgen::fem {

/// Keeps PETSc running on this rank alone; nothing in `fem` is collective. MPI must be running.
/// A session outlives every model that has solved, and all stay on one thread.
class Session {
 public:
  /// `options` are in PETSc's own syntax, such as "-ksp_type cg -pc_type hypre". They are
  /// the only ones in effect: no .petscrc is read.
  explicit Session(const std::string& options = "");
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// The same options, after those of PETSC_OPTIONS_YAML, with what any options file holds in place
/// of its name. Each stands once. Throws InputError.
std::string expanded_options(const std::string& options);

/// Of expanded options, those that may change a solution: all but those that only print, sorted.
std::string effective_options(const std::string& options);

std::string petsc_version();

}  // namespace ensgen::fem
