add_library(ensgen_command_line STATIC command_line.cpp)
target_link_libraries(ensgen_command_line PUBLIC ensgen::core PRIVATE Boost::program_options)
target_compile_definitions(ensgen_command_line PRIVATE ENSGEN_VERSION="${PROJECT_VERSION}")

add_executable(ensgen ensgen.cpp)
target_link_libraries(ensgen PRIVATE ensgen_command_line)

add_library(ensgen_farmed STATIC farmed.cpp)
target_link_libraries(ensgen_farmed PUBLIC ensgen::farm PRIVATE ensgen_command_line)

add_executable(ensgen-solve solve.cpp)
target_link_libraries(ensgen-solve PRIVATE ensgen_farmed ensgen::experiment)

add_executable(ensgen-study study.cpp)
target_link_libraries(ensgen-study PRIVATE ensgen_farmed ensgen::study)

add_custom_target(programs DEPENDS ensgen ensgen-solve ensgen-study)
