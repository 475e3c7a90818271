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
  /// another command, problem, seed or solver, or results whose journal is gone.
  RunFolder(const Invocation& invocation, const std::string& command, const Case& spec);

  /// The outputs that a run may write there.
  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

  store::Journal& journal() { return journal_; }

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
  std::filesystem::path journal_path() const;
  void claim(const std::string& command, const Case& spec, const std::string& solver_options);

  std::filesystem::path path_;
  store::Journal journal_;
};

/// For a solver that has changed. Throws InputError, unless the user vouches for it, or there are
/// failures whose repair the change may be.
void require_same_model(const ProblemCase& problem, const std::filesystem::path& failed,
                        const std::string& solves);

}  // namespace ensgen::experiment
