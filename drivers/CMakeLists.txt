add_library(ensgen_command_line STATIC command_line.cpp launch.cpp)
target_link_libraries(ensgen_command_line PUBLIC ensgen::core PRIVATE Boost::program_options)
target_compile_definitions(ensgen_command_line PRIVATE ENSGEN_VERSION="${PROJECT_VERSION}")

add_library(ensgen_library SHARED run.cpp)
add_library(ensgen::ensgen ALIAS ensgen_library)
target_link_libraries(ensgen_library PRIVATE ensgen::commands ensgen_command_line)
target_compile_features(ensgen_library PUBLIC cxx_std_20)
target_include_directories(ensgen_library PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/src>")
set_target_properties(ensgen_library PROPERTIES OUTPUT_NAME ensgen EXPORT_NAME ensgen
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(ensgen ensgen.cpp)
target_link_libraries(ensgen PRIVATE ensgen_command_line)

add_custom_target(programs DEPENDS ensgen ensgen-neural layers)
function(ensgen_program name)
  add_executable(ensgen-${name} ${name}.cpp)
  target_link_libraries(ensgen-${name} PRIVATE ${ARGN})
  add_dependencies(programs ensgen-${name})
endfunction()

ensgen_program(farm ensgen::ensgen)
ensgen_program(init ensgen_command_line)
ensgen_program(report ensgen::report ensgen_command_line)
ensgen_program(w1 ensgen::w1 ensgen_command_line)
# This links LAPACK first. If that is MKL, its own FFTW interface serves, and solves take 30% less time.
target_link_options(ensgen-w1 PRIVATE ${LAPACK_LIBRARIES})
