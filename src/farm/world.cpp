#include "farm/world.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <set>
#include <stdexcept>
#include <string_view>

#include <boost/thread/thread_only.hpp>

#include "core/error.hpp"
#include "farm/protocol.hpp"

namespace ensgen::farm {

void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error("MPI: " + std::string(text.data(), length));
}

Mpi::Mpi() {
  // On the master, one thread dispatches while another calls libraries that use MPI themselves.
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided));
  if (provided < MPI_THREAD_MULTIPLE) World::abort("this MPI library lacks MPI_THREAD_MULTIPLE");
}

World::World(MPI_Comm communicator) {
  check(MPI_Comm_dup(communicator, &communicator_));
  check(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(communicator_, &rank_));
  check(MPI_Comm_size(communicator_, &size_));

  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  check(MPI_Comm_size(node, &ranks_on_this_node_));
  check(MPI_Comm_free(&node));
  gpus_.resize(size_);
}

void World::bind_gpus(const std::vector<std::string>& visible) {
  Bytes ours = pack(visible);
  int longest = narrow<int>(ours.size());
  check(MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, communicator_));
  ours.resize(longest);
  Bytes all(ours.size() * size_, '\0');
  check(
      MPI_Allgather(ours.data(), longest, MPI_BYTE, all.data(), longest, MPI_BYTE, communicator_));

  std::set<std::string> taken;
  for (int rank = 0; rank < size_; ++rank) {
    const auto seen = unpack<std::vector<Bytes>>(std::string_view(all).substr(rank * ours.size()));
    const auto free =
        std::ranges::find_if(seen, [&](const Bytes& gpu) { return taken.insert(gpu).second; });
    gpus_[rank] =
        free == seen.end() ? std::nullopt : std::optional(narrow<int>(free - seen.begin()));
  }
}

void World::abort(const std::string& message) {
  std::cerr << "ensgen: " << message << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

int cores_on_this_node() {
  const int physical = std::max(1, static_cast<int>(boost::thread::physical_concurrency()));
  int allotted = physical;
  if (const char* value = std::getenv("SLURM_CPUS_ON_NODE")) {
    const std::string_view text = value;
    std::from_chars(text.begin(), text.end(), allotted);
  }
  return std::min(physical, allotted);
}

int cores_of_this_rank() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : cores_on_this_node();
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check(MPI_Get_library_version(text.data(), &length));
  const std::string full = text.data();
  return full.substr(0, full.find_first_of(",\n"));
}

}  // namespace ensgen::farm
