#pragma once

#include <filesystem>
#include <string>

#include "experiment/case.hpp"
#include "store/journal.hpp"

namespace ensgen::experiment {

/// The folder of one command, problem and seed. Its journal holds all finished work, and the other
/// files are written from that. Only the master has one.
class RunFolder {
 public:
  /// Creates it or continues it. Throws InputError, with nothing changed, if it holds the work of
  /// another command, problem, seed or solver, or results whose journal is gone, or if an output
  /// would replace an input.
  RunFolder(const Invocation& invocation, const std::string& command, const Case& spec);

  store::Journal& journal() { return journal_; }

  /// Puts this run's account of the problem in the journal, once that is known to hold.
  void record_identity();

  std::filesystem::path errors() const { return path_ / "errors.csv"; }
  std::filesystem::path statistics() const { return path_ / "statistics.csv"; }
  std::filesystem::path quantities() const { return path_ / "quantities.csv"; }
  std::filesystem::path sobol() const { return path_ / "sobol.csv"; }
  std::filesystem::path sobol_fields() const { return path_ / "sobol_fields.csv"; }
  std::filesystem::path failed() const { return path_ / "failed"; }
  std::filesystem::path trials() const { return path_ / "trials.csv"; }
  std::filesystem::path tuned() const { return path_ / "tuned.toml"; }
  std::filesystem::path results() const { return path_ / "results.h5"; }
  std::filesystem::path summary() const { return path_ / "summary.json"; }

 private:
  std::filesystem::path journal_path(const Invocation& invocation, const Case& spec) const;
  void claim(const std::string& command, const Case& spec, const std::string& solver_options);

  std::filesystem::path path_;
  store::Journal journal_;
  Record identity_;
};

/// Whether it has the answer of any task.
bool has_work(const store::Journal& journal);

}  // namespace ensgen::experiment
