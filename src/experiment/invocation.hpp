#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ensgen::experiment {

/// A command line, parsed.
struct Invocation {
  std::filesystem::path case_file;
  std::vector<std::string> overrides;
  std::filesystem::path parameters;
  std::filesystem::path out;
  std::string petsc_options;
  int threads = 1;
};

}  // namespace ensgen::experiment
