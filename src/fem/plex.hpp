#pragma once

#include <petscdmplex.h>

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "fem/petsc.hpp"

namespace ensgen::fem {

using Nodes = std::vector<int>;

/// PETSc's graph of cells, faces, edges and vertices, each of which is a point, from a Gmsh file.
class Plex {
 public:
  explicit Plex(const std::filesystem::path& path);

  int dimension() const { return dimension_; }

  /// In three dimensions.
  Matrix<double> coordinates() const;

  /// Height 0 has the cells, and 1 their facets.
  Nodes points_at(int height) const;

  std::span<const PetscInt> cells_beside(int facet) const;

  /// The points with each tag.
  std::map<int, Nodes> tagged(const char* name) const;

  /// In ascending order.
  Nodes corners(int point) const;

  /// Simplices, one after another, that join the apex to the faces that lack it. Each face is split
  /// from its lowest corner, so that neighbours agree.
  Nodes fan(int point, int apex) const;

  /// For an edge or a face.
  Nodes split(int facet) const;

 private:
  template <class Count, class Get>
  std::span<const PetscInt> around(int point, const Count& count, const Get& get) const {
    PetscInt size = 0;
    const PetscInt* points = nullptr;
    check(count(dm_.get(), point, &size));
    check(get(dm_.get(), point, &points));
    return {points, static_cast<std::size_t>(size)};
  }

  std::span<const PetscInt> faces_of(int point) const;

  void gather(int point, Nodes& found) const;

  Handle<DM, DMDestroy> dm_;
  PetscInt dimension_ = 0;
  PetscInt first_vertex_ = 0;
  PetscInt end_of_vertices_ = 0;
};

}  // namespace ensgen::fem
