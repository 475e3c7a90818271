#include "fem/gmsh.hpp"

#include <petscdmplex.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <format>
#include <fstream>
#include <numeric>

#include "core/error.hpp"
#include "fem/gmsh_preamble.hpp"
#include "fem/petsc.hpp"
#include "fem/session.hpp"
#include "fem/simplex.hpp"

namespace ensgen::fem {
namespace {

using Nodes = std::vector<int>;
using IsHandle = Handle<IS, ISDestroy>;

/// PETSc trusts the node numbers in a file, and crashes on a wrong one. While this lives, such a
/// crash ends the program as bad input does.
class CrashMeansDamage {
 public:
  explicit CrashMeansDamage(const std::filesystem::path& path) {
    message = std::format(
        "ensgen: cannot use the mesh {}: it is damaged; an element may name a node that is not "
        "there\n",
        path.string());
    struct sigaction action{};
    action.sa_handler = [](int) {
      _exit(write(STDERR_FILENO, message.data(), message.size()) < 0 ? 1 : 2);
    };
    for (auto& [signal, earlier] : earlier_) sigaction(signal, &action, &earlier);
  }
  CrashMeansDamage(const CrashMeansDamage&) = delete;
  CrashMeansDamage& operator=(const CrashMeansDamage&) = delete;
  ~CrashMeansDamage() {
    for (const auto& [signal, earlier] : earlier_) sigaction(signal, &earlier, nullptr);
  }

 private:
  static inline std::string message;
  std::map<int, struct sigaction> earlier_{{SIGSEGV, {}}, {SIGBUS, {}}, {SIGABRT, {}}};
};

Nodes entries_of(const IsHandle& set) {
  PetscInt size = 0;
  const PetscInt* entries = nullptr;
  check(ISGetLocalSize(set.get(), &size));
  check(ISGetIndices(set.get(), &entries));
  Nodes copy(entries, entries + size);
  check(ISRestoreIndices(set.get(), &entries));
  return copy;
}

/// PETSc's graph of cells, faces, edges and vertices, each of which is a point.
class Plex {
 public:
  explicit Plex(const std::filesystem::path& path) {
    const CrashMeansDamage guard(path);
    try {
      check(DMPlexCreateGmshFromFile(PETSC_COMM_SELF, path.c_str(), PETSC_TRUE, dm_.out()));
    } catch (const std::runtime_error& error) {
      throw InputError(std::format(
          "{}. It must be whole, in one partition, without parametric coordinates, and with every "
          "saved line or surface on the side of a cell",
          error.what()));
    }
    check(DMPlexGetDepthStratum(dm_.get(), 0, &first_vertex_, &end_of_vertices_));
    check(DMGetDimension(dm_.get(), &dimension_));
  }

  int dimension() const { return dimension_; }

  /// In three dimensions.
  Matrix<double> coordinates() const {
    Matrix<double> all(end_of_vertices_ - first_vertex_, 3);
    Vec vector = nullptr;
    const double* values = nullptr;
    check(DMGetCoordinatesLocal(dm_.get(), &vector));
    check(VecGetArrayRead(vector, &values));
    std::copy_n(values, all.values().size(), all.values().begin());
    check(VecRestoreArrayRead(vector, &values));
    return all;
  }

  /// Height 0 has the cells, and 1 their facets.
  Nodes points_at(int height) const {
    PetscInt first = 0;
    PetscInt end = 0;
    check(DMPlexGetHeightStratum(dm_.get(), height, &first, &end));
    Nodes points(end - first);
    std::iota(points.begin(), points.end(), first);
    return points;
  }

  std::span<const PetscInt> cells_beside(int facet) const {
    return around(facet, DMPlexGetSupportSize, DMPlexGetSupport);
  }

  /// The points with each tag.
  std::map<int, Nodes> tagged(const char* name) const {
    std::map<int, Nodes> groups;
    DMLabel label = nullptr;
    check(DMGetLabel(dm_.get(), name, &label));
    if (label == nullptr) return groups;
    IsHandle tags;
    check(DMLabelGetNonEmptyStratumValuesIS(label, tags.out()));
    for (const int tag : entries_of(tags)) {
      IsHandle points;
      check(DMLabelGetStratumIS(label, tag, points.out()));
      // The sign is an orientation, and 0 stands for no group.
      if (tag != 0) std::ranges::copy(entries_of(points), back_inserter(groups[std::abs(tag)]));
    }
    return groups;
  }

  /// In ascending order.
  Nodes corners(int point) const {
    Nodes found;
    gather(point, found);
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  }

  /// Simplices, one after another, that join the apex to the faces that lack it. Each face is split
  /// from its lowest corner, so that neighbours agree.
  Nodes fan(int point, int apex) const {
    Nodes simplices;
    for (const int face : faces_of(point)) {
      const Nodes own = corners(face);
      if (std::ranges::binary_search(own, apex)) continue;
      const Nodes bases = split(face);
      const std::size_t size = std::min<std::size_t>(own.size(), 3);
      for (std::size_t i = 0; i < bases.size(); ++i) {
        if (i % size == 0) simplices.push_back(apex);
        simplices.push_back(bases[i]);
      }
    }
    return simplices;
  }

  /// For an edge or a face.
  Nodes split(int facet) const {
    const Nodes own = corners(facet);
    return own.size() <= 3 ? own : fan(facet, own.front());
  }

 private:
  template <class Count, class Get>
  std::span<const PetscInt> around(int point, const Count& count, const Get& get) const {
    PetscInt size = 0;
    const PetscInt* points = nullptr;
    check(count(dm_.get(), point, &size));
    check(get(dm_.get(), point, &points));
    return {points, static_cast<std::size_t>(size)};
  }

  std::span<const PetscInt> faces_of(int point) const {
    return around(point, DMPlexGetConeSize, DMPlexGetCone);
  }

  void gather(int point, Nodes& found) const {
    if (first_vertex_ <= point && point < end_of_vertices_) found.push_back(point - first_vertex_);
    for (const int face : faces_of(point)) gather(face, found);
  }

  Handle<DM, DMDestroy> dm_;
  PetscInt dimension_ = 0;
  PetscInt first_vertex_ = 0;
  PetscInt end_of_vertices_ = 0;
};

/// Without the axis along which a mesh of two dimensions has no extent.
Matrix<double> flattened(const Matrix<double>& points, int dimension) {
  if (!std::ranges::all_of(points.values(), [](double x) { return std::abs(x) < 1e100; })) {
    throw InputError("a coordinate is not a finite number");
  }
  if (dimension == 3) return points;
  const Box box = bounding_box(points);
  if (box.high[2] - box.low[2] > 1e-9 * box.extent()) {
    throw InputError(
        "its cells are surfaces that do not lie in one plane of constant z; if it is a solid, put "
        "its volumes in a physical group, since Gmsh saves nothing else");
  }
  return beside(Matrix<double>(points.rows(), 1, points.column(0)),
                Matrix<double>(points.rows(), 1, points.column(1)));
}

/// A quadrilateral that is not convex must be cut at its inner corner, which gives the least area.
Nodes simplices_of(const Plex& plex, int cell, const Nodes& corners, const Matrix<double>& points) {
  if (corners.size() == points.columns() + 1) return corners;
  Nodes best = plex.fan(cell, corners.front());
  if (points.columns() == 3) return best;
  const auto area = [&](std::span<const int> two) {
    return volume_of(points, two.first(3)) + volume_of(points, two.last(3));
  };
  for (const int apex : corners) {
    const Nodes other = plex.fan(cell, apex);
    if (other.size() == 6 && area(other) < (1 - 1e-9) * area(best)) best = other;
  }
  return best;
}

Mesh mesh_of(const Plex& plex, const Preamble& preamble) {
  const int dimension = plex.dimension();
  if (dimension < 2) {
    throw InputError(
        "it has no cells of two or three dimensions; put the surfaces or volumes in a physical "
        "group, since Gmsh saves nothing else");
  }
  Mesh mesh{.coordinates = flattened(plex.coordinates(), dimension)};

  // Version 2.2 repeats a cell for each group that it is in.
  const std::size_t size = dimension + 1;
  Nodes simplices;
  std::map<Nodes, std::pair<std::size_t, std::size_t>> known;
  std::vector<const std::pair<std::size_t, std::size_t>*> pieces;
  for (const int cell : plex.points_at(0)) {
    const auto [entry, is_new] = known.try_emplace(plex.corners(cell));
    pieces.push_back(&entry->second);
    if (!is_new) continue;
    entry->second.first = simplices.size() / size;
    std::ranges::copy(simplices_of(plex, cell, entry->first, mesh.coordinates),
                      back_inserter(simplices));
    entry->second.second = simplices.size() / size;
  }
  mesh.cells = Matrix<int>(simplices.size() / size, size, simplices);

  const auto group = [&](Groups& groups, int of_dimension, int tag) -> Nodes& {
    const auto named = preamble.names.find({of_dimension, tag});
    const std::string number = std::to_string(tag);
    return groups
        .members[groups.by_tag[number] = named == preamble.names.end() ? number : named->second];
  };
  for (const auto& [tag, cells] : plex.tagged("Cell Sets")) {
    Nodes& members = group(mesh.materials, dimension, tag);
    for (const int cell : cells) {
      for (std::size_t i = pieces[cell]->first; i < pieces[cell]->second; ++i) {
        members.push_back(narrow<int>(i));
      }
    }
  }
  for (const auto& [tag, facets] : plex.tagged("Face Sets")) {
    Nodes& members = group(mesh.boundaries, dimension - 1, tag);
    for (const int facet : facets) std::ranges::copy(plex.split(facet), back_inserter(members));
  }
  if (const auto [exterior, is_new] = mesh.boundaries.members.try_emplace("exterior"); is_new) {
    for (const int facet : plex.points_at(1)) {
      const auto cells = plex.cells_beside(facet);
      if (std::ranges::all_of(cells, [&](int cell) { return pieces[cell] == pieces[cells[0]]; })) {
        std::ranges::copy(plex.split(facet), back_inserter(exterior->second));
      }
    }
  }
  return mesh;
}

/// Gmsh also saves points of the geometry, such as the centre of an arc.
void drop_unused_nodes(Mesh& mesh) {
  Nodes numbers(mesh.coordinates.rows());
  for (const int node : mesh.cells.values()) numbers[node] = 1;
  mesh.coordinates =
      rows_where(mesh.coordinates, [&](std::size_t node) { return numbers[node] == 1; });
  std::exclusive_scan(numbers.begin(), numbers.end(), numbers.begin(), 0);
  for (int& node : mesh.cells.values()) node = numbers[node];
  for (auto& [name, nodes] : mesh.boundaries.members) {
    for (int& node : nodes) node = numbers[node];
  }
}

void refuse_degenerate_cells(const Mesh& mesh) {
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    if (is_degenerate(mesh, cell)) {
      throw InputError(std::format("{} is degenerate: it has no {}", mesh.describe(cell),
                                   mesh.dimension() == 2 ? "area" : "volume"));
    }
  }
}

}  // namespace

Mesh read_gmsh(const std::filesystem::path& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(std::strerror(errno));
    const Preamble preamble = read_preamble(file);
    // Before version 4, an element's later tags are not physical ones.
    const Session session(
        std::format("-dm_plex_gmsh_spacedim 3 -dm_plex_gmsh_periodic 0 -dm_plex_gmsh_highorder 0 "
                    "-dm_plex_gmsh_hybrid 0 -dm_plex_gmsh_multiple_tags {}",
                    preamble.version >= 4));
    Mesh mesh = mesh_of(Plex(path), preamble);
    drop_unused_nodes(mesh);
    refuse_degenerate_cells(mesh);
    return mesh;
  } catch (const std::runtime_error& error) {
    throw InputError(std::format("cannot use the mesh {}: {}", path.string(), error.what()));
  }
}

}  // namespace ensgen::fem
