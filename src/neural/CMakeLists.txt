ensgen_library(neural beta_vae.cpp beta_vae_model.cpp layers.cpp parameters.cpp product.cpp
               scaling.cpp tensor.cpp training.cpp
               PUBLIC ensgen::core PRIVATE ensgen::statistics torch)
if(TARGET DNNL::dnnl)
  target_link_libraries(ensgen_neural PRIVATE DNNL::dnnl)
  target_compile_definitions(ensgen_neural PRIVATE ENSGEN_HAVE_ONEDNN)
endif()
