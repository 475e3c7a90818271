ensgen_library(reduced evidence.cpp framed_operator.cpp gaussian_process.cpp minimal_residual.cpp
               on_components.cpp pencil.cpp
               PUBLIC ensgen::algebra)
# Lets square roots be vectorised.
target_compile_options(ensgen_reduced PRIVATE -fno-math-errno)
