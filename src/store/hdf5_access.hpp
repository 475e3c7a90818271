#pragma once

#include <highfive/H5File.hpp>

namespace ensgen::store {

/// Without HDF5's locks, which some cluster file systems lack. A file is written under a name that
/// nobody else knows, and never changed afterwards, so it needs none.
inline HighFive::FileAccessProps without_locks() {
  struct NoLocks {
    static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
  };
  HighFive::FileAccessProps access;
  access.add(NoLocks{});
  return access;
}

}  // namespace ensgen::store
