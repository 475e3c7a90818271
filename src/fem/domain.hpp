#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fem/assembly.hpp"

namespace ensgen::fem {

/// A box, or with a radius a disc or ball around `low`.
struct Shape {
  std::vector<double> low;
  std::vector<double> high;
  std::optional<double> radius;
};

/// A number, or else a parameter, on a boundary or a region. Without a name, on all other cells.
struct Assignment {
  std::string name;
  std::optional<double> number;
};

/// A diffusion problem as its case states it, with names that are known to exist.
struct Domain {
  std::size_t dimension = 0;
  /// A mesh from a file, or else the cells a side of the built-in one.
  std::shared_ptr<const Mesh> file_mesh;
  std::size_t cells = 0;
  std::map<std::string, Shape> shapes;
  std::vector<std::size_t> blocks;

  // In the order of their parameters.
  std::vector<Assignment> coefficients;
  std::vector<Assignment> dirichlet;
  std::vector<Assignment> fluxes;
  std::vector<Assignment> sources;

  /// Without regions, unless it has blocks or coefficients. Throws InputError for an empty shape,
  /// cells with no coefficient or with two, and a singular problem.
  Equation equation() const;
};

}  // namespace ensgen::fem
