#pragma once

#include <string>

#include "commands/invocation.hpp"
#include "commands/readiness.hpp"
#include "commands/session.hpp"
#include "results/writer.hpp"

namespace ensgen::commands {

/// The beginning and the end that a study, an estimate and a tuning have in common.
class Runner {
 public:
  /// Reads and checks the case, and claims the folder. Throws InputError, with nothing changed, if
  /// that holds other work.
  Runner(const Invocation& invocation, farm::Farm& farm, Purpose purpose);

  const cases::Case& spec() const { return spec_; }
  execution::Executor& executor() { return session_.executor(); }

  /// Call it after the last task.
  results::Writer finish(execution::LeftOut left_out);

 private:
  Stopwatch clock_;
  Invocation invocation_;
  cases::Case spec_;
  Session session_;
};

/// Writes the report, and tells the user where it and the `tables` are.
void conclude(const results::Writer& writer, const std::string& tables);

}  // namespace ensgen::commands
