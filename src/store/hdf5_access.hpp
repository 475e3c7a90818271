#pragma once

// GCC takes a base class that a later one reads in its constructor to be uninitialised.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <highfive/H5Utility.hpp>
#include <highfive/highfive.hpp>
#pragma GCC diagnostic pop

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
