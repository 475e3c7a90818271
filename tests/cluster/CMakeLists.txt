# Kills, signals, locks and full disks, through the real programs.
add_executable(cluster_test cluster_test.cpp ../end_to_end/program.cpp)
target_link_libraries(cluster_test PRIVATE test_support GTest::gtest_main)
set_target_properties(cluster_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(cluster_test programs)
target_compile_definitions(cluster_test PRIVATE ENSGEN_PROGRAM="$<TARGET_FILE:ensgen>"
                                                ENSGEN_MPIEXEC="${MPIEXEC_EXECUTABLE}")
ensgen_test(cluster cluster_test)

# For tools/bench.
add_executable(ensgen-farm-load farm_load.cpp)
target_link_libraries(ensgen-farm-load PRIVATE ensgen::farm ensgen::store)
