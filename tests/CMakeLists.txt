find_package(GTest REQUIRED)

# Their time goes into the libraries, so more would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(test_support STATIC support/files.cpp support/gmsh_writer.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC ensgen::store GTest::gtest GTest::gmock)
target_compile_definitions(test_support PUBLIC ENSGEN_SOURCE="${PROJECT_SOURCE_DIR}")

add_library(mpi_test_main STATIC support/mpi_main.cpp)
target_link_libraries(mpi_test_main PUBLIC ensgen::farm test_support)

# ensgen_test_program(FOLDER SOURCES... LINK targets...) builds FOLDER_test.
function(ensgen_test_program folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${folder}/)
  add_executable(${folder}_test ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${folder}_test PRIVATE test_support ${arg_LINK})
  set_target_properties(${folder}_test PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(ensgen_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "OMP_NUM_THREADS=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
endfunction()

ensgen_test_program(core core_test.cpp LINK GTest::gtest_main)
ensgen_test_program(algebra algebra_test.cpp LINK ensgen::algebra GTest::gtest_main)
ensgen_test_program(reduced reduced_test.cpp LINK ensgen::reduced GTest::gtest_main)
ensgen_test_program(sampling design_test.cpp LINK ensgen::algebra ensgen::sampling GTest::gtest_main)
ensgen_test_program(field random_field_test.cpp LINK ensgen::algebra ensgen::field ensgen::sampling GTest::gtest_main)
ensgen_test_program(statistics cross_fit_test.cpp moments_test.cpp repeatability_test.cpp
  LINK ensgen::statistics GTest::gtest_main)
ensgen_test_program(fem diffusion_test.cpp gmsh_test.cpp quantity_test.cpp LINK ensgen::fem mpi_test_main)
ensgen_test_program(transport fields_test.cpp w1_test.cpp
  LINK ensgen::transport Boost::headers GTest::gtest_main)
ensgen_test_program(tuning search_test.cpp LINK ensgen::tuning GTest::gtest_main)
ensgen_test_program(neural autograd_test.cpp generator_test.cpp
  LINK ensgen::neural ensgen::statistics ensgen::transport torch GTest::gtest_main)
ensgen_test_program(farm farm_test.cpp schedule_test.cpp LINK mpi_test_main)
ensgen_test_program(store csv_test.cpp grid_test.cpp journal_test.cpp LINK GTest::gtest_main)
ensgen_test_program(external external_test.cpp LINK ensgen::external GTest::gtest_main)
ensgen_test_program(case case_test.cpp inputs_test.cpp LINK ensgen::case GTest::gtest_main)
ensgen_test_program(execution executor_test.cpp farm_executor_test.cpp progress_test.cpp
  LINK ensgen::estimate ensgen::farm_executor mpi_test_main)

# It links neither MPI nor HDF5.
add_executable(estimate_test estimate/estimate_test.cpp)
target_include_directories(estimate_test PRIVATE .)
target_link_libraries(estimate_test PRIVATE ensgen::study ensgen::tuning GTest::gmock_main)
set_target_properties(estimate_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

ensgen_test_program(end_to_end estimate_test.cpp program.cpp solve_test.cpp study_test.cpp
  external_test.cpp mesh_test.cpp models_test.cpp umbridge_server.cpp w1_test.cpp
  drivers_test.cpp files_test.cpp migration_test.cpp same_model_test.cpp tables_test.cpp
  LINK ensgen::sampling ensgen::statistics HighFive::HighFive nlohmann_json::nlohmann_json GTest::gtest_main)
add_library(no_flock MODULE support/no_flock.cpp)
add_executable(scaled_problem end_to_end/scaled_problem.cpp)
target_link_libraries(scaled_problem PRIVATE ensgen::ensgen)
add_dependencies(end_to_end_test programs no_flock scaled_problem)
target_compile_definitions(end_to_end_test PRIVATE ENSGEN_PROGRAM="$<TARGET_FILE:ensgen>"
                                                   ENSGEN_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                                   ENSGEN_NO_FLOCK="$<TARGET_FILE:no_flock>"
                                                   ENSGEN_SCALED="$<TARGET_FILE:scaled_problem>")

foreach(folder core algebra sampling statistics fem reduced transport tuning neural store external
               field case estimate)
  ensgen_test(${folder} ${folder}_test)
endforeach()
ensgen_test(execution ${MPIEXEC_EXECUTABLE} -n 4 $<TARGET_FILE:execution_test>)
ensgen_test(layers ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/data/upward-include
            -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
set_tests_properties(layers PROPERTIES PASS_REGULAR_EXPRESSION "src/mesh/mesh.hpp has")
ensgen_test(neural_check ensgen-neural-check)
foreach(ranks 1 2 3 5)
  ensgen_test(farm_on_${ranks} ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:farm_test>)
endforeach()
ensgen_test(end_to_end_study end_to_end_test --gtest_filter=Study.*)
ensgen_test(end_to_end_estimate end_to_end_test --gtest_filter=Estimate.*)
ensgen_test(end_to_end_external end_to_end_test --gtest_filter=External.*)
ensgen_test(end_to_end_solvers end_to_end_test --gtest_filter=Drivers.*:SameModel.*)
ensgen_test(end_to_end_other end_to_end_test
            --gtest_filter=-Study.*:Estimate.*:External.*:Drivers.*:SameModel.*)

# For tools/bench.
add_executable(ensgen-regret tuning/regret.cpp)
target_link_libraries(ensgen-regret PRIVATE ensgen::tuning)
add_executable(ensgen-reading-time fem/reading_time.cpp)
target_link_libraries(ensgen-reading-time PRIVATE ensgen::mesh ensgen::store)

add_subdirectory(cluster)
add_subdirectory(report)

# It is always compiled, so that it keeps up with the parsers. tools/sanitize links and runs it.
add_library(fuzzed OBJECT fuzz/fuzz.cpp)
target_link_libraries(fuzzed PUBLIC ensgen::case ensgen::mesh ensgen::store)
if(ENSGEN_FUZZ)
  foreach(target fuzzed ensgen_core ensgen_case ensgen_external ensgen_mesh ensgen_store)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(ensgen-fuzz)
  target_link_libraries(ensgen-fuzz PRIVATE fuzzed -fsanitize=fuzzer)
endif()
