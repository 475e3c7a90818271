#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "mesh/mesh.hpp"

namespace ensgen::fem {

using mesh::Corners;
using mesh::Mesh;

/// What drives a solution.
struct Forcing {
  std::map<int, double> fixed;  // u at Dirichlet nodes
  std::vector<double> load;     // at each node: sources and inflows, times its hat function

  /// A source that is constant on these cells.
  void add_source(const Mesh& mesh, std::span<const int> cells, double density);

  /// -D ∂u/∂n on facets; on lines in a solid, the rate per length; at points, the rate of each.
  /// Only the simplices of the highest dimension among them count.
  void add_outflow(const Mesh& mesh, std::span<const Corners> simplices, double density);
};

/// -div(D grad u) = source, where D is constant on each region. Other boundaries have no flux.
struct Equation {
  Mesh mesh;
  std::vector<int> regions;  // for each cell, from 0
  /// The first forcing is fixed, with amplitude 1, and lists every Dirichlet node. The amplitudes
  /// of the others are the last parameters.
  std::vector<Forcing> forcings;
  /// For each Dirichlet boundary, the share of each node's outflow that passes through it.
  std::map<std::string, std::map<int, double>> outlets;
  /// For each node, the lowest that periodicity joins it to. Empty if none are joined.
  std::vector<int> images;

  int image_of(int node) const { return images.empty() ? node : images[node]; }

  /// The first forcing, or a new one for a parameter.
  Forcing& forcing_for(bool parameter);

  /// A cell in a part of the mesh that has no Dirichlet node, if there is one.
  std::optional<std::size_t> floating_cell() const;

  /// The factor of each forcing.
  std::vector<double> amplitudes(std::span<const double> parameters) const;
};

/// Adds D[region] × weight to one entry of a matrix.
struct Term {
  int row;
  int column;
  int region;
  double weight;
};

/// The P1 system on the free nodes, A(D) x = (loads - lift(D)) amplitudes. Both A and lift are
/// linear in D, so the mesh is visited once and every later assembly is a pass over the terms.
struct System {
  std::size_t dimension = 0;
  /// In order along the mesh, which suits caches and sweeps. Periodic images count once.
  std::vector<int> free_nodes;
  Matrix<double> points;     // where they lie
  std::vector<Term> matrix;  // as `merged` leaves them
  std::vector<Term> lift;    // with a column for each forcing
  Matrix<double> loads;      // likewise
};

/// Throws InputError for a cell without volume.
System assemble(const Equation& equation);

/// Sorts by row, column and region, and adds up terms that agree in all three.
std::vector<Term> merged(std::span<const Term> terms, std::size_t rows);

}  // namespace ensgen::fem
