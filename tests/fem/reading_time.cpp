// For tools/bench: the least seconds that a Gmsh file takes to read, and of those to validate.

#include <algorithm>
#include <iostream>

#include "core/tick.hpp"
#include "mesh/gmsh.hpp"
#include "store/files.hpp"

int main(int argc, char** argv) try {
  using namespace ensgen;
  if (argc != 2) throw std::runtime_error("usage: ensgen-reading-time FILE.msh");
  double reading = 1e9;
  double validating = 1e9;
  for (int round = 0; round < 5; ++round) {
    const Stopwatch whole;
    // As a case reads it: through the record that goes to the other ranks.
    const mesh::Mesh mesh =
        mesh::mesh_in(record_of(mesh::read_gmsh(store::read_text(argv[1])).mesh));
    reading = std::min(reading, whole.seconds());

    const mesh::Adjacency adjacency(mesh);  // which the boundary `exterior` needs in any case
    const std::vector<std::size_t> elements(mesh.cells.rows());
    const Stopwatch part;
    require_glued(mesh, validate(mesh, adjacency, elements).contacts, {});
    validating = std::min(validating, part.seconds());
  }
  std::cout << reading << ' ' << validating << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
