ensgen_library(fem assembly.cpp coefficient.cpp condensation.cpp deflation.cpp diffusion.cpp
               gmsh.cpp gmsh_preamble.cpp mesh.cpp operator.cpp petsc.cpp plex.cpp projection.cpp
               quantities.cpp residual.cpp simplex.cpp solver.cpp
               PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers PkgConfig::PETSc MPI::MPI_CXX)
