#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "results/generators.hpp"

namespace ensgen::results {

/// The results.h5 in a run's folder. Every failure is an InputError.
class FinishedRun {
 public:
  /// The overrides may change neither the problem nor a generator.
  FinishedRun(const std::filesystem::path& folder, const std::vector<std::string>& overrides);

  const cases::Case& spec() const { return spec_; }
  const store::Hdf5Reader& file() const { return file_; }

  /// A fit of the generator that is named, or else one of each. By default it is of the largest
  /// size and the first dataset.
  std::vector<training::GeneratorId> choose(const std::optional<std::string>& generator,
                                            std::optional<std::size_t> size,
                                            std::optional<std::size_t> dataset) const;

  /// Those that it was fitted to.
  Solves solves_of(const training::GeneratorId& id) const;
  std::size_t left_out() const;
  std::vector<std::string> notes() const;

 private:
  std::filesystem::path folder_;
  store::Hdf5Reader file_;
  cases::Case spec_;
};

}  // namespace ensgen::results
