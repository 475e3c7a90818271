ensgen_library(algebra covariance.cpp dense.cpp minimise.cpp subspace.cpp
               PUBLIC ensgen::core PRIVATE LAPACK::LAPACK)
