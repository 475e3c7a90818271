#include "fem/plex.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <format>
#include <numeric>

#include "core/error.hpp"

namespace ensgen::fem {
namespace {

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

}  // namespace

Plex::Plex(const std::filesystem::path& path) {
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

Matrix<double> Plex::coordinates() const {
  Matrix<double> all(end_of_vertices_ - first_vertex_, 3);
  Vec vector = nullptr;
  const double* values = nullptr;
  check(DMGetCoordinatesLocal(dm_.get(), &vector));
  check(VecGetArrayRead(vector, &values));
  std::copy_n(values, all.values().size(), all.values().begin());
  check(VecRestoreArrayRead(vector, &values));
  return all;
}

Nodes Plex::points_at(int height) const {
  PetscInt first = 0;
  PetscInt end = 0;
  check(DMPlexGetHeightStratum(dm_.get(), height, &first, &end));
  Nodes points(end - first);
  std::iota(points.begin(), points.end(), first);
  return points;
}

std::span<const PetscInt> Plex::cells_beside(int facet) const {
  return around(facet, DMPlexGetSupportSize, DMPlexGetSupport);
}

std::map<int, Nodes> Plex::tagged(const char* name) const {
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

Nodes Plex::corners(int point) const {
  Nodes found;
  gather(point, found);
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

Nodes Plex::fan(int point, int apex) const {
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

Nodes Plex::split(int facet) const {
  const Nodes own = corners(facet);
  return own.size() <= 3 ? own : fan(facet, own.front());
}

std::span<const PetscInt> Plex::faces_of(int point) const {
  return around(point, DMPlexGetConeSize, DMPlexGetCone);
}

void Plex::gather(int point, Nodes& found) const {
  if (first_vertex_ <= point && point < end_of_vertices_) found.push_back(point - first_vertex_);
  for (const int face : faces_of(point)) gather(face, found);
}

}  // namespace ensgen::fem
