ensgen_library(fem assembly.cpp boundaries.cpp coefficient.cpp condensation.cpp deflation.cpp
               diffusion.cpp gmsh.cpp gmsh_file.cpp mesh.cpp operator.cpp periodicity.cpp petsc.cpp
               projection.cpp quantities.cpp residual.cpp simplex.cpp solver.cpp splitting.cpp
               topology.cpp validation.cpp
               PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers PkgConfig::PETSc MPI::MPI_CXX)
