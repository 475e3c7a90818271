cmake_minimum_required(VERSION 4.4)
project(ensgen VERSION 0.2.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
include(cmake/common.cmake)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.20)
set(BLA_VENDOR Generic CACHE STRING "The BLAS and LAPACK that PETSc uses")
find_package(LAPACK REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
find_package(CHOLMOD CONFIG REQUIRED)
find_package(Torch REQUIRED)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   AND NOT TARGET torch_cuda) # CUDA takes only older ones.
  message(FATAL_ERROR "ensgen needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()
find_package(dnnl CONFIG QUIET)
find_package(HighFive 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(Boost 1.87 CONFIG REQUIRED COMPONENTS program_options thread)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)

include(cmake/layers.cmake)
string(REPLACE " " ";" folders "${layers}")
list(REVERSE folders)
foreach(folder IN LISTS folders)
  add_subdirectory(src/${folder})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*pp)
add_custom_command(OUTPUT layers.checked DEPENDS ${sources} cmake/layers.cmake
                   COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src
                           -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers.checked VERBATIM)
add_custom_target(layers ALL DEPENDS layers.checked)

add_subdirectory(drivers)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples/linked)
  add_subdirectory(tests)
endif()
