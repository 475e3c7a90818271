#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "transport/w1.hpp"

namespace ensgen::commands {

/// A command line, parsed.
struct Invocation {
  /// The case file, or the folder of a run.
  std::filesystem::path subject;
  std::vector<std::string> overrides;
  std::filesystem::path parameters;
  std::filesystem::path out;
  std::string petsc_options;
  std::size_t threads = 1;

  // Whether to try a solver of the user's in a check, and the kind of case to start from.
  bool try_solve = false;
  std::string kind;

  // How many samples to generate, and from which saved model.
  std::size_t count = 0;
  std::optional<std::string> generator;
  std::optional<std::size_t> size;
  std::optional<std::size_t> dataset;

  // For the distance between two grids.
  std::vector<std::string> grids;
  transport::Options transport;
  bool json = false;
};

}  // namespace ensgen::commands
