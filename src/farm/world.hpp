#pragma once

#include <string>

namespace ensgen::farm {

/// Keeps MPI running. Making it and destroying it are collective. Rank 0 is the master.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int size() const { return size_; }
  bool is_master() const { return rank_ == 0; }
  int ranks_on_this_node() const { return ranks_on_this_node_; }

  /// For a failure of MPI itself, after which no orderly stop is possible.
  [[noreturn]] static void abort(const std::string& message);

 private:
  int rank_ = 0;
  int size_ = 1;
  int ranks_on_this_node_ = 1;
};

/// The physical cores of this node, or SLURM's share of them.
int cores_on_this_node();

std::string mpi_version();

/// Throws with MPI's own message.
void check(int code);

}  // namespace ensgen::farm
