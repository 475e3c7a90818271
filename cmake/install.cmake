# What `cmake --install` and `cpack` put in place. Programs find the library beside them, so the
# whole may move.

include(CMakePackageConfigHelpers)

# CMake leaves out libraries that lie within the checkout, unless they are named.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE named)
set(programs ensgen ensgen-farm ensgen-init ensgen-report ensgen-w1)
set_target_properties(${programs} ensgen_library ensgen-neural PROPERTIES
                      INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN;${named}" INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON) # Or it is padded with the working directory.
# Before the folders that PETSc and MPI add, so that a package takes its own environment's libraries.
foreach(target ensgen-report ensgen-w1 ensgen_library ensgen-neural)
  target_link_options(${target} BEFORE PRIVATE "LINKER:-rpath,$ORIGIN/../lib")
endforeach()
install(TARGETS ${programs} ensgen-neural RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS ensgen_library EXPORT ensgen LIBRARY DESTINATION lib INCLUDES DESTINATION include/ensgen)

install(FILES drivers/ensgen.hpp DESTINATION include/ensgen)
install(FILES src/transport/w1.hpp DESTINATION include/ensgen/transport)
install(DIRECTORY src/core DESTINATION include/ensgen FILES_MATCHING PATTERN *.hpp)

install(EXPORT ensgen NAMESPACE ensgen:: FILE ensgenConfig.cmake DESTINATION lib/cmake/ensgen)
write_basic_package_version_file(ensgenConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ensgenConfigVersion.cmake DESTINATION lib/cmake/ensgen)

install(DIRECTORY docs examples jobs DESTINATION share/ensgen USE_SOURCE_PERMISSIONS)
install(FILES CHANGELOG.md LICENSE README.md environment.yml DESTINATION share/ensgen)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF) # It unpacks into a conda environment.
include(CPack)
