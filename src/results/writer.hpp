#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "case/case.hpp"
#include "execution/solves.hpp"
#include "store/ensemble_file.hpp"

namespace ensgen::results {

/// Writes what the folders of a study, an estimate and a tuning have in common.
struct Writer {
  std::filesystem::path folder;
  const cases::Case* spec;
  const execution::Executor* executor;
  std::string petsc_options;
  std::vector<std::string> notes;
  execution::LeftOut left_out;
  /// Started with the command.
  Stopwatch clock;

  const Model& model() const { return *executor->setup().model; }

  /// results.h5: the case, versions, mesh, failures and notes, and whatever `fill` writes.
  void write_results(const std::function<void(store::Hdf5Writer&)>& fill) const;

  /// If failed solves were left out, a last column counts them.
  void write_table(const char* name, store::Table table) const;

  /// summary.json, with `more` after the counts and times.
  void write_summary(const nlohmann::ordered_json& more) const;
};

inline store::Places places_of(const Model& model) {
  return {model.coordinates(), model.names().all()};
}

/// The "parameters" and "solutions" of the first rows, one row at a time.
void write_solves(store::Hdf5Writer& file, std::size_t dataset, const execution::SolveSet& set,
                  std::size_t count);

void print_notes(std::ostream& out, const std::vector<std::string>& notes);

/// What each output says, if any solves were left out.
std::string left_out_warning(std::size_t count);

}  // namespace ensgen::results
