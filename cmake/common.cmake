# The compiler's settings, for the whole project and for src/neural alone.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # Scanning breaks clang-tidy.
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The neural models are a module that loads on demand.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# The files of a target share most of their templates, so together they compile three times as fast.
option(CMAKE_UNITY_BUILD "Compile the files of each target together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-sign-conversion
                    -Wno-missing-field-initializers)

# ensgen_library(NAME [SOURCES...] [PUBLIC targets...] [PRIVATE targets...]) makes ensgen::NAME. By
# default it has every source of the folder that an earlier call there has not named.
function(ensgen_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  if(NOT sources)
    file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
    list(REMOVE_ITEM sources ${named_sources})
  endif()
  set(named_sources ${named_sources} ${sources} PARENT_SCOPE)
  add_library(ensgen_${name} STATIC ${sources})
  add_library(ensgen::${name} ALIAS ensgen_${name})
  target_include_directories(ensgen_${name} PUBLIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src)
  target_link_libraries(ensgen_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
