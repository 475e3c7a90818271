#pragma once

#include <istream>
#include <map>
#include <string>
#include <utility>

namespace ensgen::fem {

/// What PETSc reads at the start of a Gmsh file, and does not tell.
struct Preamble {
  double version = 0;
  std::map<std::pair<int, int>, std::string> names;  // by dimension and tag
};

/// Throws InputError for another kind of file.
Preamble read_preamble(std::istream& file);

}  // namespace ensgen::fem
