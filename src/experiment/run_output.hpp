#pragma once

#include <cstddef>
#include <string>

#include "experiment/solve_set.hpp"
#include "store/hdf5_writer.hpp"

// What the files of a study and of an estimate have in common.

namespace ensgen::experiment {

/// One model: a generator trained on the first `size` solves of a dataset, numbered from 1.
struct ModelId {
  std::string generator;
  std::size_t size;
  std::size_t dataset;

  /// In results.h5.
  std::string group(const std::string& top = "models") const;
};

/// The "parameters" and "solutions" of the first rows, one row at a time.
void write_solves(store::Hdf5Writer& file, const std::string& group, const SolveSet& set,
                  std::size_t count);

}  // namespace ensgen::experiment
