#include "core/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/format.hpp"
#include "core/ranges.hpp"

namespace ensgen {
namespace {

/// The node's, or less if a limit is set on this process or on a control group above it, as SLURM
/// and containers do.
double memory_at_hand() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  double least =
      std::min(to_real(limit.rlim_cur), to_real(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    for (std::filesystem::path group = "/sys/fs/cgroup" + line.substr(3); group != "/sys/fs";
         group = group.parent_path()) {
      if (double bytes = 0; std::ifstream(group / "memory.max") >> bytes)
        least = std::min(least, bytes);
    }
  }
  return least;
}

}  // namespace

void require_memory(double bytes, const std::string& what) {
  if (const double at_hand = memory_at_hand(); bytes > at_hand) {
    throw input_error("{} needs about {} of memory, but there is only {}", what, bytes_text(bytes),
                      bytes_text(at_hand));
  }
}

std::string bytes_text(double bytes) {
  if (bytes < 1e9) return formatted("{:.0f} MB", std::max(1.0, bytes / 1e6));
  return formatted("{:.1f} GB", bytes / 1e9);
}

}  // namespace ensgen
