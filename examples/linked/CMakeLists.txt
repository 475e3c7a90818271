cmake_minimum_required(VERSION 3.25)
project(rod LANGUAGES CXX)

if(NOT TARGET ensgen::ensgen)
  find_package(ensgen REQUIRED)
endif()

foreach(program distance rod)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE ensgen::ensgen)
endforeach()
