#pragma once

// Whether cells tile a region. If the two cells at each inner facet lie on opposite sides of it,
// the number of cells that cover a point changes only at exterior facets. So it is the signed count
// of those that a ray from the point crosses. Just outside an exterior facet that must be 0, and
// just inside 1.

#include <cstddef>
#include <span>
#include <vector>

#include "mesh/simplex.hpp"
#include "mesh/topology.hpp"

namespace ensgen::mesh {

/// Two exterior facets, or two nodes, that touch without being shared. Nothing flows between them.
struct Contact {
  std::array<Corners, 2> sides;
  std::array<int, 2> cells;
  Vector place;
};

struct Validity {
  std::vector<Contact> contacts;
  /// The pieces of the mesh that share no node.
  std::size_t parts = 0;
};

/// Throws InputError, with the place and the cure, for cells that are flat, inverted or overlap.
/// `elements` has each cell's number in its file.
Validity validate(const Mesh& mesh, const Adjacency& adjacency,
                  std::span<const std::size_t> elements);

/// Throws InputError for a contact that lies on none of these boundaries.
void require_glued(const Mesh& mesh, std::span<const Contact> contacts,
                   std::span<const std::string> cracks);

}  // namespace ensgen::mesh
