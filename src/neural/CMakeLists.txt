ensgen_library(neural beta_vae.cpp beta_vae_model.cpp cvae.cpp field_loss.cpp layers.cpp
               parameters.cpp product.cpp scaling.cpp tensor.cpp training.cpp
               PUBLIC ensgen::core PRIVATE ensgen::statistics torch)
if(TARGET DNNL::dnnl)
  target_link_libraries(ensgen_neural PRIVATE DNNL::dnnl)
  target_compile_definitions(ensgen_neural PRIVATE ENSGEN_HAVE_ONEDNN)
endif()

add_library(ensgen-neural MODULE module.cpp)
target_link_libraries(ensgen-neural PRIVATE ensgen::neural)
set_target_properties(ensgen-neural PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
