ensgen_library(transport PRIVATE PkgConfig::FFTW SuiteSparse::CHOLMOD PUBLIC ensgen::algebra)
