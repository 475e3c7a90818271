ensgen_library(reduced evidence.cpp framed_operator.cpp gaussian_process.cpp minimal_residual.cpp
               on_components.cpp pca.cpp pencil.cpp posterior.cpp
               PUBLIC ensgen::algebra PRIVATE ensgen::sampling ensgen::statistics)
