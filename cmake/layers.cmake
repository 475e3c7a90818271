# The order of the folders in src/. Each may include only those in the rows below its own. The build
# runs this as a script, and fails at the first include that goes another way.

set(layers
    "commands"
    "report resume"
    "results"
    "case"
    "study tuning"
    "estimate"
    "training"
    "execution external fem neural reduced"
    "field mesh"
    "farm sampling statistics store transport"
    "algebra"
    "core")

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

set(height 0)
foreach(row IN LISTS layers)
  math(EXPR height "${height} - 1")
  separate_arguments(row)
  foreach(folder IN LISTS row)
    set(height_of_${folder} ${height})
  endforeach()
endforeach()

file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/*pp)
foreach(file IN LISTS files)
  string(REGEX REPLACE "/.*" "" own ${file})
  if(NOT DEFINED height_of_${own})
    message(FATAL_ERROR "src/${own} has no place in cmake/layers.cmake")
  endif()
  file(STRINGS ${SOURCE}/${file} includes REGEX "^#include \"")
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "^#include \"([^/\"]*).*" "\\1" used "${line}")
    if(NOT used STREQUAL own AND NOT height_of_${used} LESS height_of_${own})
      message(FATAL_ERROR "src/${file} has `${line}`, which is not below ${own} in cmake/layers.cmake")
    endif()
  endforeach()
endforeach()
