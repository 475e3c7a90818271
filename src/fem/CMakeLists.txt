ensgen_library(fem assembly.cpp condensation.cpp diffusion.cpp mesh.cpp operator.cpp petsc.cpp
               solver.cpp
               PUBLIC ensgen::core PRIVATE PkgConfig::PETSc MPI::MPI_CXX)
