#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "fem/mesh.hpp"

namespace ensgen::fem {

/// -div(D grad u) = source, where D is constant on each region. Boundaries without a fixed value
/// have no flux.
struct Equation {
  Mesh mesh;
  std::vector<int> regions;     // for each cell, from 0
  std::vector<double> source;   // at each node, linear in between
  std::map<int, double> fixed;  // u at the Dirichlet nodes
  std::vector<std::string> fixed_boundaries;
};

/// Adds D[region] × weight to one entry of a matrix.
struct Term {
  int row;
  int column;
  int region;
  double weight;
};

/// The P1 system on the free nodes, A(D) x = load - lift(D). Both A and lift are linear in D, so
/// the mesh is visited once and every later assembly is a pass over the terms.
struct System {
  std::size_t dimension = 0;
  std::vector<int> free_nodes;
  std::vector<Term> matrix;  // as `merged` leaves them
  std::vector<Term> lift;    // all in column 0
  std::vector<double> load;
};

/// Throws InputError for a cell without volume.
System assemble(const Equation& equation);

/// Sorts by row, column and region, and adds up terms that agree in all three.
std::vector<Term> merged(std::span<const Term> terms, std::size_t rows);

}  // namespace ensgen::fem
