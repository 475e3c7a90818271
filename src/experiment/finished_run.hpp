#pragma once

#include <filesystem>
#include <vector>

#include "experiment/case.hpp"
#include "experiment/run_output.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::experiment {

/// The results.h5 in the folder that a command line names. Every failure is an InputError.
class FinishedRun {
 public:
  explicit FinishedRun(const Invocation& invocation);

  /// With the command line's overrides, which may change neither the problem nor a generator.
  const Case& spec() const { return spec_; }
  const store::Hdf5Reader& file() const { return file_; }

  /// A model of the generator that the command line names, or else one of each. By default it is
  /// of the largest size and the first dataset.
  std::vector<ModelId> models() const;

 private:
  Invocation invocation_;
  store::Hdf5Reader file_;
  Case spec_;
};

}  // namespace ensgen::experiment
