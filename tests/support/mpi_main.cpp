#include "support/mpi_main.hpp"

#include <gtest/gtest.h>

ensgen::farm::World& ensgen::testing::world() {
  static const farm::Mpi mpi;
  static farm::World instance(MPI_COMM_WORLD);
  return instance;
}

/// Every rank runs every test, and the master reports.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!ensgen::testing::world().is_master()) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    const std::unique_ptr<testing::TestEventListener> printer(
        listeners.Release(listeners.default_result_printer()));
  }
  return RUN_ALL_TESTS();
}
