# This folder also builds alone, on a host that has only LibTorch.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 4.4)
  project(ensgen-neural LANGUAGES CXX)
  include(../../cmake/common.cmake)
  find_package(Torch REQUIRED)
  find_package(dnnl CONFIG QUIET)
  add_subdirectory(../core core)
endif()

ensgen_library(neural_options options.cpp PUBLIC ensgen::core)

ensgen_library(neural convolution.cpp critic.cpp field_loss.cpp gan.cpp generator.cpp gpu.cpp
               layers.cpp model.cpp parameters.cpp product.cpp reconstruction.cpp scaling.cpp
               tensor.cpp training.cpp vae.cpp wae.cpp wgan.cpp
               PUBLIC ensgen::neural_options PRIVATE torch)
if(TARGET DNNL::dnnl)
  target_link_libraries(ensgen_neural PRIVATE DNNL::dnnl)
  target_compile_definitions(ensgen_neural PRIVATE ENSGEN_HAVE_ONEDNN)
endif()
if(TARGET torch_cuda)
  target_link_libraries(ensgen_neural PRIVATE ${TORCH_LIBRARIES})
  target_compile_definitions(ensgen_neural_options PUBLIC ENSGEN_HAVE_CUDA)
endif()

add_library(ensgen-neural MODULE module.cpp)
target_link_libraries(ensgen-neural PRIVATE ensgen::neural)
set_target_properties(ensgen-neural PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(ensgen-neural-check check.cpp)
target_link_libraries(ensgen-neural-check PRIVATE ensgen::neural torch)
