ensgen_library(fem PUBLIC ensgen::mesh PRIVATE ensgen::algebra Boost::headers PkgConfig::PETSc MPI::MPI_CXX)
