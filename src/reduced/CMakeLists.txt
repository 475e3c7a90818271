ensgen_library(reduced evidence.cpp framed_operator.cpp gaussian_process.cpp minimal_residual.cpp
               on_components.cpp pca.cpp pencil.cpp polynomial_chaos.cpp posterior.cpp sparse_fit.cpp
               PUBLIC ensgen::algebra PRIVATE ensgen::sampling ensgen::statistics)
