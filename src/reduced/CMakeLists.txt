ensgen_library(reduced evidence.cpp framed_operator.cpp gaussian_process.cpp minimal_residual.cpp
               on_components.cpp pencil.cpp
               PUBLIC ensgen::algebra)
