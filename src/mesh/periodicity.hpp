#pragma once

#include <span>
#include <string>

#include "mesh/gmsh_file.hpp"
#include "mesh/topology.hpp"

namespace ensgen::mesh {

/// Fills `mesh.periodic`. Two exterior facets are images if their nodes are of the same classes, or
/// if one of the maps takes one onto the other, facing the other way. Gmsh gives only the map for
/// structured and extruded surfaces.
void pair_periodic_facets(Mesh& mesh, std::span<const Facet> exterior, std::span<const int> classes,
                          std::span<const AffineMap> maps);

/// The few shifts from a side to its image, as in "(1, 0), (0, 2)".
std::string describe_periods(const Mesh& mesh);

}  // namespace ensgen::mesh
