add_library(ensgen_command_line STATIC command_line.cpp)
target_link_libraries(ensgen_command_line PUBLIC ensgen::core PRIVATE Boost::program_options)
target_compile_definitions(ensgen_command_line PRIVATE ENSGEN_VERSION="${PROJECT_VERSION}")

add_executable(ensgen ensgen.cpp)
target_link_libraries(ensgen PRIVATE ensgen_command_line)

add_library(ensgen_farmed STATIC farmed.cpp)
target_link_libraries(ensgen_farmed PUBLIC ensgen::experiment PRIVATE ensgen_command_line)

add_executable(ensgen-w1 w1.cpp)
target_link_libraries(ensgen-w1 PRIVATE ensgen::w1 ensgen_command_line)

add_executable(ensgen-init init.cpp)
target_link_libraries(ensgen-init PRIVATE ensgen_command_line)

add_executable(ensgen-report report.cpp)
target_link_libraries(ensgen-report PRIVATE ensgen::report ensgen_command_line)

add_custom_target(programs DEPENDS ensgen ensgen-init ensgen-neural ensgen-report ensgen-w1)
foreach(command check estimate generate residual solve study tune)
  add_executable(ensgen-${command} ${command}.cpp)
  target_link_libraries(ensgen-${command} PRIVATE ensgen_farmed)
  add_dependencies(programs ensgen-${command})
endforeach()
