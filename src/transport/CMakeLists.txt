ensgen_library(transport block_solver.cpp certificate.cpp fields.cpp fourier.cpp fourier_energy.cpp
               grid_solver.cpp line_solver.cpp newton.cpp newton_matrix.cpp patches.cpp poisson.cpp
               sparse_solver.cpp splitting.cpp w1.cpp
               PRIVATE PkgConfig::FFTW SuiteSparse::CHOLMOD PUBLIC ensgen::algebra)
