#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

namespace ensgen::farm {

/// Keeps MPI running, with the threads that the farm needs. Making it and destroying it are
/// collective.
class Mpi {
 public:
  Mpi();
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  ~Mpi() { MPI_Finalize(); }
};

/// The ranks of one farm. They talk on a copy of the communicator, so their messages meet no
/// others. Making it and destroying it are collective. Rank 0 is the master.
class World {
 public:
  explicit World(MPI_Comm communicator);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { MPI_Comm_free(&communicator_); }

  MPI_Comm communicator() const { return communicator_; }
  int size() const { return size_; }
  int rank() const { return rank_; }
  bool is_master() const { return rank_ == 0; }
  int ranks_on_this_node() const { return ranks_on_this_node_; }

  /// Collective. Each rank names the GPUs that it sees, and each GPU goes to one rank. In the order
  /// of the ranks, each takes the first of its own that is still free. So where all see the same,
  /// the node's k-th rank gets the k-th, and ranks beyond the GPUs get none.
  void bind_gpus(const std::vector<std::string>& visible);

  /// This rank's, as an index into what it named.
  std::optional<int> gpu() const { return gpus_[rank_]; }
  const std::vector<std::optional<int>>& gpus() const { return gpus_; }

  /// For a failure of MPI itself, after which no orderly stop is possible.
  [[noreturn]] static void abort(const std::string& message);

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int ranks_on_this_node_ = 1;
  std::vector<std::optional<int>> gpus_;  // of each rank
};

/// The physical cores of this node, or SLURM's share of them.
int cores_on_this_node();

/// Those that the launcher lets it run on.
int cores_of_this_rank();

std::string mpi_version();

/// Throws with MPI's own message.
void check(int code);

}  // namespace ensgen::farm
